-- Returns a turn's requests to the model, each as its difference from the one before.
local owner, id, turn = unpack(ARGV)
if not has_turn(owned(owner, id), turn) then
  return {}
end

local count = redis.call('HGET', key('turn', turn), 'requests') or 0
local deltas = {}
for position = 0, count - 1 do
  table.insert(deltas, redis.call('HMGET', key('turn', turn), 'repeated_bytes:' .. position, 'request:' .. position))
end
return deltas
