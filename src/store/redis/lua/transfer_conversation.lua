-- Gives one of an owner's listed conversations to another. Returns whether there was one.
local from, to = unpack(ARGV)
local old, updated_at = unpack(redis.call('ZRANGE', key('recent', from), 0, 0, 'WITHSCORES'))
if not old then
  return 0
end
redis.call('ZREM', key('recent', from), old)

local id = redis.call('HGET', key('conversation', old), 'id')
-- Ids are random, so none is taken. If one were, its conversation would stay where it is.
if not id or redis.call('EXISTS', key('conversation', owned(to, id))) == 1 then
  return 1
end
local new = owned(to, id)
for _, prefix in ipairs({ 'conversation', 'words', 'turns' }) do
  if redis.call('EXISTS', key(prefix, old)) == 1 then
    redis.call('RENAME', key(prefix, old), key(prefix, new))
  end
end
redis.call('HSET', key('conversation', new), 'owner', to)
for _, turn in ipairs(redis.call('ZRANGE', key('turns', new), 0, -1)) do
  redis.call('HSET', key('turn', turn), 'conversation', new)
end
redis.call('ZREM', key('conversations', 'all'), old)
redis.call('ZADD', key('conversations', 'all'), updated_at, new)
redis.call('ZADD', key('recent', to), updated_at, new)
return 1
