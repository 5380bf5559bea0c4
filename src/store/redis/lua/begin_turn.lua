local owner, id, turn, body, holder, lease, title, words, replaced = unpack(ARGV)
local conversation, time = owned(owner, id), now()
local old_title = redis.call('HGET', key('conversation', conversation), 'title')
if not old_title then
  return 'no_conversation'
end
local running = settle_lease(conversation)
if running then
  -- The call is made again when its reply is lost.
  return running == turn and 'running' or 'busy'
end

redis.call('HSET', key('turn', turn),
  'conversation', conversation, 'body', body, 'steps', '[]', 'results', 0, 'requests', 0)
if replaced ~= turn and redis.call('ZREM', key('turns', conversation), replaced) == 1 then
  redis.call('UNLINK', key('turn', replaced))
end
local last_position = redis.call('ZRANGE', key('turns', conversation), -1, -1, 'WITHSCORES')[2] or 0
redis.call('ZADD', key('turns', conversation), last_position + 1, turn)

title = old_title == '' and title or old_title
redis.call('HSET', key('conversation', conversation),
  'title', title, 'updated_at', time, 'lease_turn', turn, 'lease_holder', holder, 'lease_expires_at', time + lease)
redis.call('ZADD', key('conversations', 'all'), time, conversation)
if title ~= '' then
  redis.call('ZADD', key('recent', owner), time, conversation)
end
for word in string.gmatch(words, '[^ ]+') do
  redis.call('SADD', key('words', conversation), word)
end
return 'running'
