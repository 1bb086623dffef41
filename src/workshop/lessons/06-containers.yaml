title: { en: Containers and TTLs, zh: 容器节点与 TTL 节点 }
intro:
  en: Two more types of node clean up after themselves without belonging to a session. A real server looks for them about once a minute; this one does at once.
  zh: 还有两种节点不属于任何会话，却也能自动清理。真实的服务端大约每分钟检查一次，这里则立即生效。
steps:
  - task:
      en: Create the container /batch with create -c, and give it the child /batch/job.
      zh: 用 create -c 创建容器节点 /batch，并给它一个子节点 /batch/job。
    hint: { en: The child is an ordinary node., zh: 子节点用普通节点即可。 }
    solution: |
      create -c /batch
      create /batch/job
    goal: [{ node: /batch, type: container }, { node: /batch/job }]
    takeaway: { en: A container that has never had a child is left alone., zh: 从未有过子节点的容器不会被删除。 }
  - task:
      en: Delete /batch/job, then list the root.
      zh: 删除 /batch/job，然后列出根节点。
    hint:
      en: delete /batch/job, then ls /. If you removed /batch yourself, type retry.
      zh: 先 delete /batch/job，再 ls /。如果你自己删掉了 /batch，输入 retry 重来。
    solution: |
      delete /batch/job
      ls /
    goal:
      - { ran: delete|deleteall, path: /batch/job }
      - { node: /batch, count: 0 }
      - { ran: ls|tree|stat|get, result: ok|NoNode }
    takeaway:
      en: The container went with its last child. It suits the parent of a lock or a queue. Be ready to create it again.
      zh: 最后一个子节点消失后，容器也被删除了。它适合做锁或队列的父节点，但使用者要随时准备重新创建它。
  - task:
      en: Create /lease with a time to live of one hour. The form is create -t MILLISECONDS PATH.
      zh: 创建存活时间（TTL）为一小时的 /lease。格式是 create -t 毫秒数 路径。
    hint:
      en: An hour is 3600000 milliseconds. A TTL cannot be changed, so if you gave another, delete /lease first.
      zh: 一小时是 3600000 毫秒。TTL 不能修改，如果之前写错了，先删除 /lease。
    solution: create -t 3600000 /lease
    goal: [{ node: /lease, ttl: 3600000 }]
    takeaway:
      en: The unit is milliseconds, not seconds. A real server answers Unimplemented unless it has extendedTypesEnabled=true.
      zh: 单位是毫秒，不是秒。真实的服务端需要配置 extendedTypesEnabled=true，否则会返回 Unimplemented。
  - task:
      en: Let 40 minutes pass with clock +40m. Renew the lease by writing any data to it. Then let another 40 minutes pass, and read it.
      zh: 用 clock +40m 让时间过去 40 分钟。向 /lease 写入任意数据来续期，再过 40 分钟，然后读取它。
    hint:
      en: Only set renews it; reading does not. If it has gone, type retry.
      zh: 只有 set 能续期，读取不能。如果它已经消失，输入 retry 重来。
    solution: |
      clock +40m
      set /lease mine
      clock +40m
      get /lease
    goal: [{ ran: clock, count: 2+ }, { ran: get|stat, path: /lease }, { node: /lease, type: ttl, version: 1+ }]
    takeaway: { en: The time runs from the last write., zh: 存活时间从最近一次写入算起。 }
  - task:
      en: Now let the lease lapse, without deleting it yourself.
      zh: 现在让这个租约自己到期，不要手动删除它。
    hint:
      en: Move the clock on by more than an hour. If you deleted the node, type retry.
      zh: 把时钟拨快一小时以上。如果你已经删除了它，输入 retry 重来。
    solution: clock +2h
    goal: [{ ran: clock }, { ran: delete|deleteall, path: /lease, count: 0 }, { node: /lease, count: 0 }]
    takeaway:
      en: A TTL node goes when it is childless and has not been written for that long. Unlike an ephemeral, it outlives its creator's session.
      zh: TTL 节点在没有子节点、且超过指定时间未被写入时删除。与临时节点不同，它不随创建者的会话结束。
