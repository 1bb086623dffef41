title: { en: Building service discovery, zh: 实现服务发现 }
intro:
  en: Servers come and go, and their callers need a list of the ones that are up. Each server registers an ephemeral node under /web. Session main plays the caller.
  zh: 服务器不断上线、下线，调用方需要一份可用服务器的名单。每台服务器在 /web 下注册一个临时节点。会话 main 扮演调用方。
setup: create /web
steps:
  - task:
      en: Open session one with session new one. Register it as the ephemeral /web/one, holding its address, 10.0.0.1:80.
      zh: 用 session new one 打开会话 one，把它注册为临时节点 /web/one，数据是它的地址 10.0.0.1:80。
    hint: { en: "create -e /web/one 10.0.0.1:80", zh: "create -e /web/one 10.0.0.1:80" }
    solution: |
      session new one
      create -e /web/one 10.0.0.1:80
    goal: [{ node: /web/one, owner: one, data: "10.0.0.1:80" }]
  - task:
      en: As the caller (session use main), list the servers and ask to hear when that list changes, in one command.
      zh: 以调用方的身份（session use main），用一条命令列出服务器，并要求在名单变化时得到通知。
    hint: { en: ls takes -w., zh: ls 支持 -w。 }
    solution: |
      session use main
      ls -w /web
    goal: [{ session: main, watches: child /web|persistent /web|recursive /web }]
    takeaway:
      {
        en: "Reading and watching are one step, so no change can slip in between them.",
        zh: 读取和监听是同一步完成的，中间不会漏掉变化。,
      }
  - task:
      en: A second server starts. Register /web/two from a new session, two. Then, as the caller, read the new list and watch it again.
      zh: 第二台服务器上线。在新会话 two 中注册 /web/two。然后以调用方的身份读取新名单，并再次监听。
    hint:
      {
        en: The watch is used up once it fires. Go back to main and repeat ls -w /web.,
        zh: 监听触发后就失效了。回到 main，再执行一次 ls -w /web。,
      }
    solution: |
      session new two
      create -e /web/two 10.0.0.2:80
      session use main
      ls -w /web
    goal: [{ node: /web/two, owner: two }, { session: main, watches: child /web|persistent /web|recursive /web }]
    takeaway:
      {
        en: "The caller spreads its requests over the list, which is load balancing.",
        zh: 调用方把请求分摊到名单里的各台服务器上，这就是负载均衡。,
      }
  - task:
      en: Server one hangs. Use session drop one, and let time pass with clock until the caller hears of it.
      zh: 服务器 one 卡死了。执行 session drop one，再用 clock 让时间流逝，直到调用方得到通知。
    hint:
      en: clock +31s. If you closed the session or deleted its node instead, type retry.
      zh: clock +31s。如果你关闭了会话或删除了它的节点，输入 retry 重来。
    solution: |
      session drop one
      clock +31s
    goal:
      - { session: one, state: dropped|expired }
      - { ran: clock }
      - { ran: delete|deleteall, path: /web/one, count: 0 }
      - { node: /web/one, count: 0 }
      - { event: NodeChildrenChanged|NodeDeleted, session: main }
    takeaway:
      en: Nobody had to deregister it. The list was wrong for one timeout, so callers still need to retry elsewhere. The same pattern tracks the members of any cluster.
      zh: 不需要任何人去注销它。不过名单在一个超时之内是过时的，所以调用方仍要能换一台重试。集群成员管理用的也是同样的办法。
