title: { en: Ephemerals and the life of a session, zh: 临时节点与会话的一生 }
intro:
  en: A client talks to ZooKeeper through a session, which it keeps alive with heartbeats. An ephemeral node belongs to a session and ends with it. This shell can hold several sessions, as if you had several terminals. Yours is called main.
  zh: 客户端通过会话与 ZooKeeper 通信，并靠心跳维持会话。临时节点属于某个会话，会话结束它就消失。这个 shell 可以同时持有多个会话，就像开了多个终端。你现在的会话叫 main。
steps:
  - task:
      en: Open a second session with session new b. In it, create the ephemeral node /online with create -e.
      zh: 用 session new b 打开第二个会话，并在其中用 create -e 创建临时节点 /online。
    hint:
      {
        en: "session new b, then create -e /online. The prompt shows which session you are in.",
        zh: 先 session new b，再 create -e /online。提示符会显示当前会话。,
      }
    solution: |
      session new b
      create -e /online
    goal: [{ node: /online, owner: b }]
    takeaway:
      en: The ephemeralOwner in stat /online is b's session id, a 64-bit number. The timeout was negotiated. A server grants between 2 and 20 of its ticks, usually 4 to 40 seconds.
      zh: stat /online 里的 ephemeralOwner 就是 b 的会话 ID，一个 64 位整数。超时时间是协商出来的：服务端只接受 2 到 20 个 tick，通常是 4 到 40 秒。
  - task:
      en: Go back with session use main. Check that main sees /online too, by trying to create the child /online/x.
      zh: 用 session use main 切回去。试着创建子节点 /online/x，看看 main 是否也能看到 /online。
    hint: { en: The create is meant to fail. Read why., zh: 这次创建本来就该失败，注意看原因。 }
    solution: |
      session use main
      create /online/x
    goal: [{ ran: create, session: main, result: NoChildrenForEphemerals }]
    takeaway:
      en: Everyone sees an ephemeral, but it can have no children. A node's type is fixed when it is created.
      zh: 临时节点对所有人可见，但不能有子节点。节点的类型在创建时就确定了，之后不能更改。
  - task:
      en: Cut b's network with session drop b. Then use ls / to see whether /online has gone.
      zh: 用 session drop b 切断 b 的网络，再用 ls / 看看 /online 还在不在。
    hint: { en: Run the ls in session main., zh: 在会话 main 里执行 ls。 }
    solution: |
      session drop b
      ls /
    goal: [{ session: b, state: dropped }, { ran: ls|stat|get|tree }, { node: /online }]
    takeaway:
      en: A lost connection is not a lost session. The client goes from CONNECTED back to CONNECTING and tries the other servers of the ensemble, showing its session id and password.
      zh: 连接断开不等于会话结束。客户端会从 CONNECTED 回到 CONNECTING，带着会话 ID 和密码去尝试集群里的其他服务器。
  - task:
      en: Let 10 seconds pass with clock +10s, then reconnect with session resume b.
      zh: 用 clock +10s 让时间过去 10 秒，再用 session resume b 重新连接。
    hint:
      en: The timeout is 30 seconds. If you let more pass, type retry.
      zh: 超时是 30 秒。如果不小心超过了，输入 retry 重来。
    solution: |
      clock +10s
      session resume b
    goal: [{ session: b, state: connected }, { node: /online, owner: b }]
    takeaway:
      { en: "Back within its timeout, the session has kept everything.", zh: 在超时之前回来，会话的一切都还在。 }
  - task:
      en: Drop b again, and this time let more than its 30 seconds pass. Then try to resume it.
      zh: 再次断开 b，这次让时间过去 30 秒以上，然后试着恢复它。
    hint:
      {
        en: "session drop b, clock +31s, session resume b.",
        zh: 依次执行 session drop b、clock +31s、session resume b。,
      }
    solution: |
      session drop b
      clock +31s
      session resume b
    goal: [{ session: b, state: expired }, { node: /online, count: 0 }]
    takeaway:
      en: The server decides that a session has expired, and deletes its ephemerals at once. The client learns of it only when it reconnects, and must then start a new session. So a client starts as NOT_CONNECTED, moves between CONNECTING and CONNECTED, and after an expiry or a close is CLOSED for good.
      zh: 会话是否过期由服务端决定，过期时立即删除它的临时节点。客户端要等重新连上才知道，之后只能建立新会话。所以客户端的状态从 NOT_CONNECTED 开始，在 CONNECTING 和 CONNECTED 之间切换，过期或关闭后则永远停在 CLOSED。
  - task:
      en: A clean exit needs no waiting. Open session c, create the ephemeral /brief in it, and end it with session close c.
      zh: 正常退出不需要等待。打开会话 c，在其中创建临时节点 /brief，再用 session close c 结束它。
    hint:
      {
        en: "session new c, create -e /brief, session close c.",
        zh: 依次执行 session new c、create -e /brief、session close c。,
      }
    solution: |
      session new c
      create -e /brief
      session close c
    goal: [{ ran: create, path: /brief, session: c }, { session: c, state: closed }, { node: /brief, count: 0 }]
    takeaway:
      en: So an ephemeral says "this program is alive", and takes that back by itself, at once after quit and one timeout after a crash.
      zh: 所以临时节点表示“这个程序还活着”，而且会自动收回：正常退出时立即消失，崩溃后则在一个超时之后消失。
