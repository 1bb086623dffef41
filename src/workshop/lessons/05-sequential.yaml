title: { en: Sequential nodes, zh: 顺序节点 }
intro:
  en: With create -s, the server adds a ten-digit number to the name that you give. Clients that know nothing of each other get unique names, in the order in which they asked.
  zh: 使用 create -s 时，服务端会在你给的名字后面加上十位数字。互不相识的客户端因此能得到唯一的名字，并且按请求的先后排好序。
setup: create /tickets
steps:
  - task:
      en: Take two tickets. Run create -s /tickets/t- twice.
      zh: 领两张号：执行两次 create -s /tickets/t-。
    hint: { en: The up arrow brings a command back., zh: 按上方向键可以调出上一条命令。 }
    solution: |
      create -s /tickets/t-
      create -s /tickets/t-
    goal: [{ node: /tickets/t-#, count: 2+ }]
    takeaway:
      { en: The reply tells you the name that you got. Keep it., zh: 返回结果会告诉你得到的名字，要把它记下来。 }
  - task:
      en: Delete the newest ticket, then take another. Guess its number first.
      zh: 删除最新的那张号，再领一张。先猜猜它的编号。
    hint: { en: "ls /tickets shows the names, and Tab completes them.", zh: ls /tickets 可以看到名字，Tab 键可以补全。 }
    solution: |
      delete /tickets/t-0000000001
      create -s /tickets/t-
    goal: [{ ran: delete|deleteall, path: /tickets/t-# }, { ran: create, path: /tickets/t- }]
    takeaway:
      en: A number is not used again while the parent exists. A parent that is deleted and created again starts from 0.
      zh: 只要父节点还在，用过的编号就不会再用。父节点删除后重建，编号会从 0 重新开始。
  - task:
      en: Create the ordinary node /tickets/sign, and then a sequential node with the prefix /tickets/vip-. Guess its number too.
      zh: 创建普通节点 /tickets/sign，再创建前缀为 /tickets/vip- 的顺序节点。也猜猜它的编号。
    hint: { en: Only the second create takes -s., zh: 只有第二条 create 需要 -s。 }
    solution: |
      create /tickets/sign
      create -s /tickets/vip-
    goal: [{ node: /tickets/sign }, { node: /tickets/vip-# }]
    takeaway:
      en: The counter belongs to the parent, and counts every child that it was ever given. So numbers rise, with gaps. It is a signed 32-bit number, which ends at 2147483647.
      zh: 计数器属于父节点，它创建过的每个子节点都算数。所以编号只会递增，但可能不连续。它是 32 位有符号整数，最大为 2147483647。
  - task:
      en: Take a ticket /tickets/t- that is both sequential and ephemeral.
      zh: 领一张既是顺序节点又是临时节点的号，前缀仍是 /tickets/t-。
    hint: { en: Give both -e and -s., zh: 同时使用 -e 和 -s。 }
    solution: create -e -s /tickets/t-
    goal: [{ node: /tickets/t-#, type: ephemeral }]
    takeaway:
      en: Persistent or ephemeral, sequential or not, makes four basic types. This last one is a place in a line that is given up if its holder dies.
      zh: 持久或临时，顺序或非顺序，组合成四种基本类型。最后这一种相当于排队的位置，持有者一旦消失，位置就自动让出。
