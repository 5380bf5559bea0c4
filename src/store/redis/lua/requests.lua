local owner, id, turn = unpack(ARGV)
local requests = {}
local count = has_turn(owned(owner, id), turn) and redis.call('HGET', key('turn', turn), 'requests') or 0
for position = 0, count - 1 do
  table.insert(requests, redis.call('HMGET', key('turn', turn), 'repeated_bytes:' .. position, 'request:' .. position))
end
return requests
