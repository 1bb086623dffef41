title: { en: Building a leader election, zh: 实现选主 }
intro:
  en: Several copies of a service run, and exactly one must be in charge. An election is a lock that the winner keeps, and whose holder everyone can look up. Sessions a and b have already entered, under /election.
  zh: 一个服务运行着多个副本，必须恰好有一个做主。选主就是一把获胜者一直持有、而且人人都能查到持有者的锁。会话 a 和 b 已经在 /election 下参选。
setup: |
  create /election
  session new a
  create -e -s /election/n- host-a
  session new b
  create -e -s /election/n- host-b
  stat -w /election/n-0000000000
  session use main
steps:
  - task:
      en: Open session c with session new c. Enter it with an ephemeral, sequential node /election/n- that holds its address, host-c.
      zh: 用 session new c 打开会话 c，创建前缀为 /election/n- 的临时顺序节点参选，数据是它的地址 host-c。
    hint: { en: create -e -s /election/n- host-c, zh: create -e -s /election/n- host-c }
    solution: |
      session new c
      create -e -s /election/n- host-c
    goal: [{ node: /election/n-#, owner: c, data: host-c }]
  - task:
      en: The candidate with the lowest number leads. Find it, and read its address.
      zh: 编号最小的候选者是主节点。找到它，并读出它的地址。
    hint: { en: "ls /election, then get the first node.", zh: 先 ls /election，再 get 第一个节点。 }
    solution: get /election/n-0000000000
    goal: [{ ran: get, path: /election/n-0000000000 }]
    takeaway:
      {
        en: "Everyone sees the same list, so everyone agrees without a vote.",
        zh: 大家看到的是同一份列表，所以不用投票就能达成一致。,
      }
  - task:
      en: b already watches the leader's node. As c, watch the candidate just ahead of you, with stat -w.
      zh: b 已经在监听主节点。请以 c 的身份，用 stat -w 监听排在你前面的候选者。
    hint: { en: "That is b's node, /election/n-0000000001.", zh: 也就是 b 的节点 /election/n-0000000001。 }
    solution: stat -w /election/n-0000000001
    goal: [{ session: c, watches: data /election/n-0000000001 }]
  - task:
      en: b crashes (session expire b), and c wakes. Is c the leader now? Look at the list, and set the watch that c needs next.
      zh: b 崩溃了（session expire b），c 被唤醒。c 现在是主节点吗？查看列表，并设置 c 接下来需要的监听。
    hint:
      {
        en: "a is still ahead, so c watches /election/n-0000000000.",
        zh: a 仍排在前面，所以 c 要监听 /election/n-0000000000。,
      }
    solution: |
      session expire b
      stat -w /election/n-0000000000
    goal: [{ node: /election/n-0000000001, count: 0 }, { session: c, watches: data /election/n-0000000000 }]
    takeaway:
      {
        en: Being woken is not being elected. Always look at the list again.,
        zh: 被唤醒不等于当选，一定要重新查看列表。,
      }
  - task:
      en: Now the leader loses its network. Use session drop a, and move the clock until c takes over.
      zh: 现在主节点断网了。执行 session drop a，再拨快时钟，直到 c 接任。
    hint:
      en: "a's timeout is 30 seconds: clock +31s. If you closed a instead, type retry."
      zh: a 的超时是 30 秒：clock +31s。如果你关闭了 a，输入 retry 重来。
    solution: |
      session drop a
      clock +31s
    goal:
      - { session: a, state: dropped|expired }
      - { ran: clock }
      - { event: NodeDeleted, session: c, path: /election/n-0000000000 }
    takeaway:
      en: For one timeout nobody was in charge. A short timeout fails over sooner, and mistakes more pauses for crashes.
      zh: 在一个超时的时间里没有人做主。超时越短切换越快，但也越容易把短暂的停顿误判为崩溃。
