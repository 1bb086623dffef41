title: { en: ACLs, zh: 访问控制列表（ACL） }
intro:
  en: Each node has its own access control list. An entry reads scheme:id:permissions. The permissions are r to read the data and list the children, w to write the data, c to create children, d to delete children, and a to change the ACL.
  zh: 每个节点都有自己的访问控制列表，每一项写作 策略:对象:权限。权限有五种：r 读取数据和列出子节点，w 写数据，c 创建子节点，d 删除子节点，a 修改 ACL。
setup: create /notice hello
steps:
  - task:
      en: getAcl /notice shows the default, world:anyone:cdrwa. Use setAcl PATH ACL to leave everyone only r and a. Then try to write to it.
      zh: getAcl /notice 显示默认值 world:anyone:cdrwa。用 setAcl 路径 ACL 只给所有人保留 r 和 a，然后试着写入它。
    hint:
      {
        en: "setAcl /notice world:anyone:ra, then set /notice x. If you left out a, the ACL can no longer be changed, so type retry.",
        zh: 先 setAcl /notice world:anyone:ra，再 set /notice x。如果漏掉了 a，ACL 就再也改不了了，请输入 retry 重来。,
      }
    solution: |
      setAcl /notice world:anyone:ra
      set /notice x
    goal: [{ node: /notice, acl: "world:anyone:ra" }, { ran: set, result: NoAuth }]
    takeaway:
      en: A node has no owner, so its creator is refused like anyone else. Without a, nobody could undo this.
      zh: 节点没有“所有者”，创建者也一样会被拒绝。如果连 a 也去掉，就没有人能改回来了。
  - task:
      en: Give this session an identity with addauth digest ada:secret. Then create /vault with the data gold and the ACL auth::cdrwa. The ACL goes after the data.
      zh: 用 addauth digest ada:secret 给当前会话添加身份。然后创建 /vault，数据为 gold，ACL 为 auth::cdrwa（ACL 写在数据后面）。
    hint: { en: "create /vault gold auth::cdrwa", zh: "create /vault gold auth::cdrwa" }
    solution: |
      addauth digest ada:secret
      create /vault gold auth::cdrwa
    goal: [{ node: /vault, acl: "digest:ada:VTFFY3p38X0IKhZgzUit6nGpbgY=:cdrwa" }]
    takeaway:
      en: auth stands for whoever this session has logged in as. getAcl /vault shows what was stored, a digest entry with the SHA-1 hash of ada:secret, in base64. digest ada:secret prints the same id, which is how you write an ACL for someone else.
      zh: auth 代表“当前会话已认证的身份”。getAcl /vault 可以看到实际存下的是 digest 项，里面是 ada:secret 的 SHA-1 散列值，以 base64 编码。digest ada:secret 能算出同样的 ID，给别人写 ACL 时就用它。
  - task:
      en: Create /vault/note with no ACL of its own. Then open session eve with session new eve, and try to read both /vault and /vault/note.
      zh: 创建 /vault/note，不指定 ACL。然后用 session new eve 打开会话 eve，分别试着读取 /vault 和 /vault/note。
    hint:
      {
        en: Create the child before you switch. One get fails and the other works.,
        zh: 先创建子节点再切换会话。两次 get 一次失败，一次成功。,
      }
    solution: |
      create /vault/note 1234
      session new eve
      get /vault
      get /vault/note
    goal: [{ ran: get, path: /vault, result: NoAuth }, { ran: get, path: /vault/note, session: eve }]
    takeaway:
      en: Nothing is inherited. A locked parent does not protect its children, so every node needs its own ACL.
      zh: 权限不会继承。父节点上锁保护不了子节点，每个节点都要单独设置 ACL。
  - task:
      en: Still as eve, try to delete /vault/note, whose own ACL allows everything.
      zh: 仍以 eve 的身份，试着删除 /vault/note。它自己的 ACL 允许一切操作。
    hint: { en: It is meant to fail., zh: 这一步本来就该失败。 }
    solution: delete /vault/note
    goal: [{ ran: delete, path: /vault/note, result: NoAuth }]
    takeaway:
      {
        en: "Creating and deleting are changes to the parent, so the parent's ACL decides.",
        zh: 创建和删除改变的是父节点，所以由父节点的 ACL 决定。,
      }
  - task:
      en: The ip scheme goes by where a client connects from; whoami shows your address. Create /lan, with any data, so that only 10.0.0.0/8 has the permission r. Then try to read it.
      zh: ip 策略按客户端的来源地址判断，whoami 可以看到你的地址。创建 /lan（数据随意），只给 10.0.0.0/8 读权限 r，然后试着读取它。
    hint: { en: "The ACL is ip:10.0.0.0/8:r", zh: "ACL 是 ip:10.0.0.0/8:r" }
    solution: |
      create /lan x ip:10.0.0.0/8:r
      get /lan
    goal: [{ node: /lan, acl: "ip:10.0.0.0/8:r" }, { ran: get|ls|stat, path: /lan, result: NoAuth }]
    takeaway:
      en: Entries can be joined with commas, as in auth::cdrwa,world:anyone:r. One that matches is enough.
      zh: 多个 ACL 项可以用逗号连接，例如 auth::cdrwa,world:anyone:r，只要有一项匹配即可。
