title: { en: Watches and their guarantees, zh: 监听及其保证 }
intro:
  en: Instead of asking again and again, a client can leave a watch when it reads. The server remembers it, and sends that client an event when the node changes.
  zh: 客户端不必反复轮询，可以在读取时留下一个监听（watch）。服务端会记住它，并在节点变化时给这个客户端发送事件。
setup: create /news old
steps:
  - task:
      en: Read /news and leave a watch, with get -w. Then open session b with session new b, and change /news from there.
      zh: 用 get -w 读取 /news 并留下监听。再用 session new b 打开会话 b，在那里修改 /news。
    hint:
      { en: "get -w /news, session new b, set /news one.", zh: 依次执行 get -w /news、session new b、set /news one。 }
    solution: |
      get -w /news
      session new b
      set /news one
    goal: [{ event: NodeDataChanged, path: /news }, { ran: set, session: b }]
    takeaway:
      en: The event says what happened and where, but not the new value. The client reads that for itself, and is sure to get the event before it can see the new data.
      zh: 事件只说明哪里发生了什么，不带新值，新值要客户端自己去读。ZooKeeper 保证客户端先收到事件，之后才可能读到新数据。
  - task:
      en: Change /news once more, and look for an event.
      zh: 再修改一次 /news，看看有没有事件。
    hint:
      en: Any set will do, as long as you leave no new watch before it.
      zh: 随便 set 一个值即可，但在这之前不要留下新的监听。
    solution: set /news two
    goal: [{ ran: set, path: /news, events: 0 }]
    takeaway:
      en: A watch fires once. Between the event and the next get -w, changes pass unannounced, so a client sees the latest state and not every step.
      zh: 监听只触发一次。从收到事件到下一次 get -w 之间的变化不会有通知，所以客户端看到的是最新状态，而不是每一步。
  - task:
      en: A watch on children is a separate kind. Leave one with ls -w /news, and make it fire.
      zh: 子节点监听是另一种监听。用 ls -w /news 留下一个，并让它触发。
    hint: { en: Writing data does not fire it. Create a child., zh: 写数据不会触发它，要创建一个子节点。 }
    solution: |
      ls -w /news
      create /news/sport
    goal: [{ event: NodeChildrenChanged, path: /news }]
    takeaway:
      en: It fires when a child is added or removed, not when a child's data changes. Both kinds fire NodeDeleted if the node itself goes.
      zh: 它在添加或删除子节点时触发，子节点的数据变化则不会。节点本身被删除时，两种监听都会收到 NodeDeleted。
  - task:
      en: Get a NodeCreated event for /alert, which does not exist yet. Only stat -w can watch an absent node.
      zh: /alert 还不存在，想办法收到它的 NodeCreated 事件。只有 stat -w 能监听不存在的节点。
    hint:
      {
        en: "stat -w /alert reports an error, but the watch is set. Then create the node.",
        zh: stat -w /alert 会报错，但监听已经设置好了。然后创建这个节点。,
      }
    solution: |
      stat -w /alert
      create /alert
    goal: [{ event: NodeCreated, path: /alert }]
  - task:
      en: What if the watcher is offline? In b, watch /news with get -w. Cut b off with session drop b. Switch with session use main and change /news. Then type session resume b.
      zh: 如果监听者掉线了呢？在 b 中用 get -w 监听 /news，用 session drop b 断开它；用 session use main 切换后修改 /news；最后输入 session resume b。
    hint: { en: Start with session use b if the prompt does not say b., zh: 如果提示符里不是 b，先执行 session use b。 }
    solution: |
      get -w /news
      session drop b
      session use main
      set /news three
      session resume b
    goal: [{ event: SyncConnected, session: b }, { event: NodeDataChanged, session: b, path: /news }]
    takeaway:
      en: The events with type:None path:null tell of the connection itself. They go to the default watcher, which a client names when it opens its session. No change is heard while it is disconnected. When it comes back it sets its watches again, and those whose node has changed fire at once. Events that are caught up in this way may come in any order; all others come in the order of the changes.
      zh: 带有 type:None path:null 的事件说的是连接本身，它们发给客户端建立会话时指定的默认监听器（default watcher）。掉线期间收不到任何节点变化。重新连上后客户端会重新登记监听，节点已变化的监听会立即触发。这样补发的事件不保证顺序，其余事件的顺序都与变化的顺序一致。
  - task:
      en: Since version 3.6, addWatch /news sets a watch that stays and covers the whole subtree. Set it, cause two data changes, and remove it with removewatches /news.
      zh: 从 3.6 起，addWatch /news 可以设置不会失效、且覆盖整棵子树的监听。设置它，制造两次数据变化，再用 removewatches /news 移除。
    hint: { en: Use set twice on /news or /news/sport., zh: 对 /news 或 /news/sport 执行两次 set。 }
    solution: |
      addWatch /news
      set /news four
      set /news/sport goal
      removewatches /news
    goal: [{ event: NodeDataChanged, count: 2+ }, { event: PersistentWatchRemoved }]
    takeaway:
      en: Removing a watch is announced too. A persistent watch does not replay what it missed offline, so read the nodes again after a reconnection.
      zh: 移除监听时也会有事件。持久监听不会补发掉线期间错过的事件，所以重连之后要重新读取节点。
