title: { en: Building a lock, zh: 实现分布式锁 }
intro:
  en: A lock lets one program at a time do something. Sessions a, b and c are open, and play three programs; switch between them with session use NAME.
  zh: 锁让同一时刻只有一个程序能做某件事。会话 a、b、c 已经打开，分别扮演三个程序，用 session use 名字 来切换。
setup: |
  create /lock
  session new c
  session new b
  session new a
steps:
  - task:
      en: The simplest lock is one ephemeral node. Take /simple as a. Then try to take it as b.
      zh: 最简单的锁就是一个临时节点。以 a 的身份创建 /simple 拿到锁，再以 b 的身份试着创建它。
    hint:
      {
        en: "create -e /simple, session use b, create -e /simple.",
        zh: 依次执行 create -e /simple、session use b、create -e /simple。,
      }
    solution: |
      create -e /simple
      session use b
      create -e /simple
    goal: [{ node: /simple, owner: a }, { ran: create, session: b, result: NodeExists }]
    takeaway:
      en: This works, and a crash releases it. But all who wait must watch the same node, and all wake to race for it, which is called the herd effect. A line is better.
      zh: 这样可行，持有者崩溃时锁也会释放。但所有等待者都得监听同一个节点，一释放就全部醒来争抢，这叫“惊群效应”。排队更好。
  - task:
      en: Have a, then b, then c each join the line, with create -e -s /lock/n-.
      zh: 让 a、b、c 依次用 create -e -s /lock/n- 排队。
    hint:
      {
        en: "Start with session use a. If the order goes wrong, type retry.",
        zh: 先执行 session use a。如果顺序错了，输入 retry 重来。,
      }
    solution: |
      session use a
      create -e -s /lock/n-
      session use b
      create -e -s /lock/n-
      session use c
      create -e -s /lock/n-
    goal:
      - { node: /lock/n-#, place: 1, owner: a }
      - { node: /lock/n-#, place: 2, owner: b }
      - { node: /lock/n-#, place: 3, owner: c }
      - { node: /lock/n-#, count: 3 }
    takeaway:
      {
        en: "Each now runs ls /lock. The lowest number holds the lock, and that is a.",
        zh: 接着各自执行 ls /lock，编号最小的持有锁，也就是 a。,
      }
  - task:
      en: Have c and b each watch only the node just ahead of its own, with stat -w.
      zh: 让 c 和 b 各自用 stat -w 只监听排在自己前面的那一个节点。
    hint:
      {
        en: "c watches b's node, and b watches a's. session list shows the nodes and the watches, and removewatches PATH takes away one too many.",
        zh: c 监听 b 的节点，b 监听 a 的节点。session list 可以看到各自的节点和监听，多余的监听用 removewatches 路径 移除。,
      }
    solution: |
      stat -w /lock/n-0000000001
      session use b
      stat -w /lock/n-0000000000
    goal:
      - { node: /lock/n-#, owner: a, wakes: b }
      - { node: /lock/n-#, owner: b, wakes: c }
      - { node: /lock/n-#, owner: c, wakes: none }
  - task:
      en: a has finished its work. Release the lock as a, by deleting a's node, and see who wakes.
      zh: a 的工作做完了。以 a 的身份删除它的节点来释放锁，看看谁被唤醒。
    hint: { en: a's node has the lowest number in ls /lock., zh: a 的节点是 ls /lock 里编号最小的那个。 }
    solution: |
      session use a
      delete /lock/n-0000000000
    goal: [{ event: NodeDeleted, session: b }]
    takeaway:
      en: Only b woke. It lists /lock again, finds itself first, and holds the lock. That second look matters, since the node ahead may only have given up waiting.
      zh: 只有 b 被唤醒。它再次列出 /lock，发现自己排第一，于是持有锁。这次复查不能省，因为前面的节点也可能只是放弃了等待。
  - task:
      en: b crashes while holding the lock. Play that with session expire b.
      zh: b 在持有锁时崩溃了。用 session expire b 来模拟。
    hint:
      en: Or drop b and move the clock past its timeout. Closing b is no crash; if you did, type retry.
      zh: 也可以 drop 掉 b，再把时钟拨过它的超时时间。正常关闭不算崩溃，如果已经关闭了 b，输入 retry 重来。
    solution: session expire b
    goal: [{ session: b, state: dropped|expired }, { event: NodeDeleted, session: c }]
    takeaway:
      en: The lock passed on by itself. A holder that is only cut off may not know yet that it has lost the lock, so it must stop work as soon as it is disconnected.
      zh: 锁自动交给了下一位。但只是掉线的持有者可能还不知道自己已经失去了锁，所以它一旦断开连接就必须停止工作。
