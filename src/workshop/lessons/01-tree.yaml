title: { en: The tree and its paths, zh: 树与路径 }
intro:
  en: ZooKeeper keeps a small tree in memory and lets many programs agree on what is in it. Each node, a znode, is like a file and a folder at once. It holds a little data, and it can have children.
  zh: ZooKeeper 在内存中维护一棵不大的树，让许多程序对树的内容达成一致。每个节点（znode）既像文件又像目录：它能保存少量数据，也能拥有子节点。
steps:
  - task:
      en: The tree starts at the root, /. List the root's children with ls.
      zh: 树从根节点 / 开始。用 ls 列出根节点的子节点。
    hint: { en: "ls takes a path: ls /", zh: "ls 后面跟路径：ls /" }
    solution: ls /
    goal: [{ ran: ls|ls2|tree, path: / }]
    takeaway:
      en: /zookeeper is reserved for the server itself, which keeps its configuration and quotas there.
      zh: /zookeeper 是保留给服务端自己的，用来存放配置和配额。
  - task:
      en: Create a node /zoo that holds the data open. The form is create PATH DATA.
      zh: 创建节点 /zoo，数据为 open。格式是 create 路径 数据。
    hint: { en: "create /zoo, then a blank, then the data.", zh: "先写 create /zoo，空一格，再写数据。" }
    solution: create /zoo open
    goal: [{ node: /zoo, data: open }]
    takeaway:
      en: A path is always written in full, from the root. ZooKeeper has no relative paths, and . and .. are not names. A name may hold any Unicode text except /, control characters, U+D800 to U+F8FF, and everything from U+FFF0 up, which rules out most emoji.
      zh: 路径总是从根开始写全。ZooKeeper 没有相对路径，. 和 .. 也不能作为名字。名字可以使用任何 Unicode 字符，但 /、控制字符、U+D800 到 U+F8FF，以及 U+FFF0 及以上的字符（包括大多数 emoji）除外。
  - task:
      en: Create /zoo/cats/lion, with any data. Try it directly first, and read the error.
      zh: 创建 /zoo/cats/lion，数据随意。先直接试一次，看看报什么错。
    hint:
      en: A node needs its parent, and /zoo/cats is not there yet. The data can be left out.
      zh: 节点必须有父节点，而 /zoo/cats 还不存在。数据可以省略。
    solution: |
      create /zoo/cats
      create /zoo/cats/lion roar
    goal: [{ node: /zoo/cats/lion }]
    takeaway:
      en: The tree grows one level at a time. ls -R /zoo shows a whole subtree.
      zh: 树只能一级一级地生长。ls -R /zoo 可以列出整棵子树。
  - task:
      en: Try to create /zoo a second time.
      zh: 试着再创建一次 /zoo。
    hint: { en: Type create /zoo. It is meant to fail., zh: 输入 create /zoo。这一步本来就该失败。 }
    solution: create /zoo
    goal: [{ ran: create, result: NodeExists }]
    takeaway:
      en: A name is unique under its parent. When many clients create the same node, exactly one succeeds. Locks are built on that.
      zh: 同一个父节点下名字唯一。多个客户端同时创建同一个节点时，只有一个会成功，分布式锁正是建立在这一点上。
  - task:
      en: Use set PATH DATA to change the data of /zoo to the two words closed today. Then read it back with get.
      zh: 用 set 路径 数据 把 /zoo 的数据改成 closed today（两个词），再用 get 读出来。
    hint: { en: Put quotes around data that has blanks., zh: 带空格的数据要用英文引号括起来。 }
    solution: |
      set /zoo "closed today"
      get /zoo
    goal: [{ node: /zoo, data: closed today }, { ran: get, path: /zoo }]
    takeaway:
      en: Data is read and written whole, never in part, and only the newest value is kept. A node holds at most about 1 MB, and should hold far less. For anything large, store its address.
      zh: 数据总是整体读、整体写，而且只保留最新的值。一个节点最多约 1 MB，实际应该小得多。大块数据请存在别处，这里只存它的地址。
  - task:
      en: Remove /zoo. Try delete /zoo first.
      zh: 删除 /zoo。先试试 delete /zoo。
    hint:
      en: delete takes only a node without children. Go from the leaves up, or use deleteall.
      zh: delete 只能删除没有子节点的节点。可以从叶子往上删，也可以用 deleteall。
    solution: deleteall /zoo
    goal: [{ node: /zoo, count: 0 }]
    takeaway:
      en: The server only ever deletes leaves. deleteall is the client doing that for you, from the bottom up.
      zh: 服务端只会删除叶子节点。deleteall 其实是客户端替你自下而上逐个删除。
