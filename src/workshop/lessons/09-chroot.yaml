title: { en: Chroot, zh: Chroot（命名空间） }
intro:
  en: A connect string lists an ensemble's servers, and the client picks one at random. It may end in a path, as in zk1:2181,zk2:2181/shop. The client then treats that node as its root, so that several applications can share one ensemble. In this lesson every address leads to the throwaway tree.
  zh: 连接串列出集群里的服务器，客户端随机选一台连接。它的末尾还可以带一个路径，例如 zk1:2181,zk2:2181/shop，客户端就会把这个节点当作根，这样多个应用可以共用一个集群。在本课中，任何地址都指向这棵练习用的树。
setup: |
  create /shop
  create /shop/config eur
steps:
  - task:
      en: Open a second session with session new app. Reconnect it with connect localhost:2181/shop, and list its root.
      zh: 用 session new app 打开第二个会话，用 connect localhost:2181/shop 重新连接，然后列出它的根节点。
    hint: { en: The last command is ls /., zh: 最后一条命令是 ls /。 }
    solution: |
      session new app
      connect localhost:2181/shop
      ls /
    goal: [{ session: app, chroot: /shop }, { ran: ls|tree, path: /shop, session: app }]
    takeaway:
      {
        en: "It sees config, and neither /shop nor /zookeeper.",
        zh: 它只看到 config，看不到 /shop，也看不到 /zookeeper。,
      }
  - task:
      en: In app, create /orders. Then switch with session use main, and read that same node with get.
      zh: 在 app 中创建 /orders。然后用 session use main 切换，用 get 读取同一个节点。
    hint: { en: "For main, its path starts with /shop.", zh: 对 main 来说，它的路径以 /shop 开头。 }
    solution: |
      create /orders
      session use main
      get /shop/orders
    goal: [{ ran: get|stat|ls, path: /shop/orders, session: main }]
    takeaway:
      en: The client adds the prefix to every path and takes it off every answer. The server knows nothing of it, so a chroot is a convenience and not a wall. Use ACLs for that.
      zh: 客户端给每个路径加上前缀，再从每个结果里去掉。服务端对此一无所知，所以 chroot 只是方便，并不是隔离，隔离要靠 ACL。
  - task:
      en: In app, connect to localhost:2181/blog, which does not exist, and try ls /. Then make it work, by creating /blog from main, and list it from app.
      zh: 在 app 中连接到并不存在的 localhost:2181/blog，试试 ls /。然后在 main 中创建 /blog 解决问题，再回到 app 列出它。
    hint:
      { en: Switch with session use app and session use main., zh: 用 session use app 和 session use main 来回切换。 }
    solution: |
      session use app
      connect localhost:2181/blog
      ls /
      session use main
      create /blog
      session use app
      ls /
    goal: [{ session: app, chroot: /blog }, { ran: ls|tree, path: /blog, session: app }]
    takeaway:
      en: Connecting never creates the chroot. If even / does not exist, check the connect string.
      zh: 连接时不会自动创建 chroot 节点。如果连 / 都“不存在”，请检查连接串。
