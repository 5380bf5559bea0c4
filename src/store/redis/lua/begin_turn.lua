-- Stores a new turn and gives it the conversation's lease. Returns 'running', 'busy' or 'no_conversation'.
-- `replaced_turn` may be absent.
local owner, id, turn, body, holder, lease_duration, default_title, words, replaced_turn = unpack(ARGV)
local conversation = owned(owner, id)
local time = now()

local title = redis.call('HGET', key('conversation', conversation), 'title')
if not title then
  return 'no_conversation'
end
local running = running_turn(conversation)
if running == turn then
  -- This same call has already run, and its reply was lost.
  return 'running'
end
if running then
  return 'busy'
end

redis.call('HSET', key('turn', turn),
  'conversation', conversation,
  'body', body,
  'steps', '[]',
  'results', 0,
  'requests', 0)
local turns = key('turns', conversation)
if replaced_turn and replaced_turn ~= turn and has_turn(conversation, replaced_turn) then
  redis.call('ZREM', turns, replaced_turn)
  redis.call('UNLINK', key('turn', replaced_turn))
end
redis.call('ZADD', turns, next_score(turns), turn)

if title == '' then
  title = default_title
end
redis.call('HSET', key('conversation', conversation),
  'title', title,
  'updated_at', time,
  'lease_turn', turn,
  'lease_holder', holder,
  'lease_expires_at', time + lease_duration)
redis.call('ZADD', key('conversations', 'all'), time, conversation)
if title ~= '' then
  redis.call('ZADD', key('recent', owner), time, conversation)
end
for word in string.gmatch(words, '[^ ]+') do
  redis.call('SADD', key('words', conversation), word)
end
return 'running'
