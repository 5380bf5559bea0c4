-- Sets a conversation's title, and returns whether the conversation exists. One with no title is not listed.
local owner, id, title, title_words = unpack(ARGV)
local conversation = owned(owner, id)
local updated_at = redis.call('HGET', key('conversation', conversation), 'updated_at')
if not updated_at then
  return 0
end
redis.call('HSET', key('conversation', conversation), 'title', title, 'title_words', title_words)
if title == '' then
  redis.call('ZREM', key('recent', owner), conversation)
else
  redis.call('ZADD', key('recent', owner), updated_at, conversation)
end
return 1
