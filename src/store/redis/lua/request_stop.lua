-- Asks a turn to stop, if it is the one that holds the conversation. Its next save reports the request.
local owner, id, turn = unpack(ARGV)
local conversation_key = key('conversation', owned(owner, id))
if redis.call('HGET', conversation_key, 'lease_turn') == turn then
  redis.call('HSET', conversation_key, 'stop', 1)
end
