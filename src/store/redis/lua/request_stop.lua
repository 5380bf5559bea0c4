local owner, id, turn = unpack(ARGV)
local conversation = key('conversation', owned(owner, id))
if redis.call('HGET', conversation, 'lease_turn') == turn then
  redis.call('HSET', conversation, 'stop', 1)
end
