title: { en: Building shared configuration, zh: 实现统一配置 }
intro:
  en: Settings live in nodes, and every application that subscribes hears of a change within moments. Session main is the operator, and app is an application; switch with session use NAME.
  zh: 配置存放在节点里，订阅它的每个应用都能很快得知变化，这就是发布/订阅。会话 main 是运维人员，app 是应用，用 session use 名字 来切换。
setup: |
  create /config
  create /config/host db1
  create /config/port 5432
  session new app
steps:
  - task:
      en: As app, read /config/host and subscribe to it, in one command.
      zh: 以 app 的身份，用一条命令读取并订阅 /config/host。
    hint: { en: get takes -w., zh: get 支持 -w。 }
    solution: get -w /config/host
    goal: [{ session: app, watches: data /config/host }]
  - task:
      en: As the operator, change the host to db2. Then, as app, pick up the new value and stay subscribed.
      zh: 以运维人员的身份把 host 改成 db2。再以 app 的身份读到新值，并保持订阅。
    hint:
      {
        en: "After the event, app repeats get -w /config/host.",
        zh: 收到事件后，app 要再执行一次 get -w /config/host。,
      }
    solution: |
      session use main
      set /config/host db2
      session use app
      get -w /config/host
    goal: [{ node: /config/host, data: db2 }, { session: app, watches: data /config/host }]
    takeaway:
      en: On each event, read and watch again. In an ensemble a server can lag a little behind the leader; sync before a read makes it catch up.
      zh: 每收到一次事件，就重新读取并再次监听。在集群里，某台服务器可能略微落后于 leader，读之前执行 sync 可以让它追上。
  - task:
      en: The database moves to db3, port 6432. The two values must never be seen half changed. As the operator, type begin, both set commands, and commit.
      zh: 数据库迁移到 db3，端口改为 6432。这两个值不能出现只改了一半的状态。以运维人员的身份依次输入 begin、两条 set 和 commit。
    hint:
      {
        en: Switch session before begin. Nothing is sent until commit.,
        zh: 先切换会话再 begin。commit 之前什么都不会发送。,
      }
    solution: |
      session use main
      begin
      set /config/host db3
      set /config/port 6432
      commit
    goal: [{ node: /config/host, data: db3 }, { node: /config/port, data: 6432, writtenWith: /config/host }]
    takeaway:
      en: Both writes share one zxid, and either both happen or neither. Keeping related settings in a single node does the same, and makes the read atomic too.
      zh: 两次写入共用一个 zxid，要么都生效，要么都不生效。把相关配置放进同一个节点也能做到这一点，而且读取也是原子的。
  - task:
      en: Only the operator should change the host. As main, log in with addauth digest ops:secret, and give /config/host the ACL auth::cdrwa,world:anyone:r. Then check that app cannot write to it.
      zh: 只有运维人员才应该修改 host。以 main 的身份执行 addauth digest ops:secret，把 /config/host 的 ACL 设为 auth::cdrwa,world:anyone:r，再验证 app 不能写入。
    hint:
      { en: "Use setAcl, then session use app, and try a set.", zh: 先 setAcl，再 session use app，然后试一次 set。 }
    solution: |
      addauth digest ops:secret
      setAcl /config/host auth::cdrwa,world:anyone:r
      session use app
      set /config/host mine
    goal: [{ ran: set, session: app, path: /config/host, result: NoAuth }]
    takeaway:
      en: Small nodes, versions, sessions and watches are all that ZooKeeper has. Everything else is a recipe, and you have now built five.
      zh: 小节点、版本、会话和监听，就是 ZooKeeper 的全部。其余都是用它们组合出来的，而你已经亲手实现了五种。
