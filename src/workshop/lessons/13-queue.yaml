title: { en: Building a queue, zh: 实现队列 }
intro:
  en: Producers add jobs as sequential nodes, and workers take the lowest. Session main is the producer, and a and b are workers; switch with session use NAME.
  zh: 生产者把任务添加为顺序节点，工作者取走编号最小的那个。会话 main 是生产者，a 和 b 是工作者，用 session use 名字 来切换。
setup: |
  create /queue
  session new a
  session new b
  session use main
steps:
  - task:
      en: Add two jobs with the prefix /queue/job-, first wash and then dry. They must outlive the producer.
      zh: 以 /queue/job- 为前缀添加两个任务，数据先是 wash，后是 dry。生产者退出后它们也必须保留。
    hint:
      {
        en: "Sequential but not ephemeral: create -s /queue/job- wash",
        zh: 顺序节点，但不是临时节点：create -s /queue/job- wash,
      }
    solution: |
      create -s /queue/job- wash
      create -s /queue/job- dry
    goal: [{ node: /queue/job-#, data: wash, type: persistent }, { node: /queue/job-#, data: dry, type: persistent }]
  - task:
      en: As worker a, find the oldest job, read it, and claim it by deleting it.
      zh: 以工作者 a 的身份找到最早的任务，读取它，再通过删除来认领它。
    hint:
      {
        en: "session use a, ls /queue, then get and delete the lowest number.",
        zh: 先 session use a、ls /queue，再对编号最小的节点执行 get 和 delete。,
      }
    solution: |
      session use a
      get /queue/job-0000000000
      delete /queue/job-0000000000
    goal: [{ ran: delete, session: a }, { node: /queue/job-#, data: wash, count: 0 }]
  - task:
      en: Worker b listed the queue at the same moment. As b, try to claim that same job. Then take the next one.
      zh: 工作者 b 在同一时刻也列出了队列。以 b 的身份试着认领同一个任务，然后取走下一个。
    hint: { en: The first delete is meant to fail., zh: 第一次 delete 本来就该失败。 }
    solution: |
      session use b
      delete /queue/job-0000000000
      delete /queue/job-0000000001
    goal: [{ ran: delete, session: b, result: NoNode }, { node: /queue/job-#, data: dry, count: 0 }]
    takeaway:
      en: Only one delete of a node can succeed, so a job has one taker. If that taker crashes the job is lost. To avoid that, claim it with an ephemeral node, and delete it when it is done.
      zh: 一个节点只能被成功删除一次，所以每个任务只有一个认领者。但认领者崩溃时任务就丢了。要避免这一点，可以用临时节点认领，做完再删除任务。
  - task:
      en: The queue is empty. Have b wait for work without polling, and then wake it by adding a job as main.
      zh: 队列空了。让 b 不靠轮询等待新任务，再以 main 的身份添加一个任务来唤醒它。
    hint: { en: b runs ls -w /queue., zh: b 执行 ls -w /queue。 }
    solution: |
      ls -w /queue
      session use main
      create -s /queue/job- fold
    goal: [{ event: NodeChildrenChanged|NodeCreated, session: b }]
    takeaway:
      en: Every take lists the whole queue, and all of it sits in memory. This suits a few important jobs, not a stream of messages.
      zh: 每取一个任务都要列出整个队列，而且所有任务都放在内存里。所以它适合少量重要的任务，不适合消息流。
