title: { en: Versions and compare-and-set, zh: 版本与比较并交换 }
intro:
  en: Two clients that read a value, change it and write it back can overwrite each other. A write can name the version that it expects, and is then refused if someone else got there first. The node /stock holds 10.
  zh: 两个客户端各自读取、修改、写回同一个值时，可能互相覆盖。写入时可以带上期望的版本号，如果别人抢先改过，这次写入就会被拒绝。节点 /stock 现在的值是 10。
setup: create /stock 10
steps:
  - task:
      en: Read /stock together with its Stat, using get -s, and note its dataVersion.
      zh: 用 get -s 同时读取 /stock 的数据和 Stat，记下 dataVersion。
    hint: { en: get -s /stock, zh: get -s /stock }
    solution: get -s /stock
    goal: [{ ran: get|stat, path: /stock }]
  - task:
      en: You sell one. Write 9, but only if the version is still the one that you read. The form is set -v VERSION PATH DATA.
      zh: 你卖出一件。写入 9，但前提是版本仍是你刚读到的那个。格式是 set -v 版本 路径 数据。
    hint:
      {
        en: "A new node has version 0. If you have written to it since, type retry.",
        zh: 新节点的版本是 0。如果你已经写过它，输入 retry 重来。,
      }
    solution: set -v 0 /stock 9
    goal: [{ ran: set, path: /stock, version: 0+, data: 9 }, { node: /stock, data: 9 }]
    takeaway: { en: The version has gone up by one., zh: 版本号加了 1。 }
  - task:
      en: Now play a second seller, who also read 10 at version 0 and sells three. Try to write 7 at version 0.
      zh: 现在扮演第二个卖家：他也在版本 0 时读到了 10，并卖出三件。试着按版本 0 写入 7。
    hint: { en: Use set -v 0 again. It is meant to fail., zh: 再用一次 set -v 0。这一步本来就该失败。 }
    solution: set -v 0 /stock 7
    goal: [{ ran: set, path: /stock, result: BadVersion }]
    takeaway:
      en: Without the version, 7 would have been stored, and your sale forgotten.
      zh: 如果不带版本号，7 就会被写进去，你卖出的那一件就丢了。
  - task:
      en: Finish the second sale properly. Read again, take three off what you find, and write that at the version that you found.
      zh: 正确地完成第二笔交易：重新读取，在读到的值上减三，再按读到的版本写回。
    hint:
      {
        en: "get -s shows 9 at version 1, so write 6 with -v 1.",
        zh: get -s 显示值为 9、版本为 1，所以用 -v 1 写入 6。,
      }
    solution: set -v 1 /stock 6
    goal: [{ ran: set, path: /stock, version: 0+, data: 6 }, { node: /stock, data: 6 }]
    takeaway:
      en: Read, compute, write with the version, and retry if refused. That is compare-and-set, and it needs no lock. Version -1 means any version.
      zh: 读取、计算、带版本写回，被拒绝就重试。这就是比较并交换（CAS），不需要加锁。版本 -1 表示任意版本。
  - task:
      en: delete takes -v too. See it refuse to delete /stock at version 0, then delete it at the right version.
      zh: delete 也支持 -v。先看它拒绝按版本 0 删除 /stock，再按正确的版本删除。
    hint:
      en: stat /stock shows the dataVersion. If you deleted it without -v, type retry.
      zh: stat /stock 可以看到 dataVersion。如果没带 -v 就把它删了，输入 retry 重来。
    solution: |
      delete -v 0 /stock
      delete -v 2 /stock
    goal:
      - { ran: delete, path: /stock, result: BadVersion }
      - { ran: delete, path: /stock, version: 0+ }
      - { node: /stock, count: 0 }
    takeaway:
      en: A version is only a counter. A node keeps no old values, so you cannot read an earlier version.
      zh: 版本号只是一个计数器。节点不保存旧值，所以读不到以前的版本。
