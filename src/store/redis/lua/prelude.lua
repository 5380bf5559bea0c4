-- Comes before every script but open.lua. Times are microseconds since 1970, on Redis's clock.

-- The database may have been emptied, or upgraded by another replica, since the connection was made.
if redis.call('HGET', 'causette:store', 'format') ~= table.remove(ARGV, 1) then
  return redis.error_reply('REOPEN the format has changed')
end

local function key(kind, name)
  return 'causette:' .. kind .. ':' .. name
end

-- The length keeps apart two pairs whose names hold colons.
local function owned(owner, name)
  return #owner .. ':' .. owner .. ':' .. name
end

local function now()
  local time = redis.call('TIME')
  return time[1] * 1000000 + time[2]
end

local function has_turn(conversation, turn)
  return redis.call('ZSCORE', key('turns', conversation), turn) ~= false
end

local function release_lease(conversation)
  redis.call('HDEL', key('conversation', conversation), 'lease_turn', 'lease_holder', 'lease_expires_at', 'stop')
end

-- Clears the conversation's lease if it has lapsed, and returns the turn that still holds it.
local function settle_lease(conversation)
  local turn, expires_at =
    unpack(redis.call('HMGET', key('conversation', conversation), 'lease_turn', 'lease_expires_at'))
  if turn and tonumber(expires_at) <= now() then
    release_lease(conversation)
    return false
  end
  return turn
end

-- Puts a conversation out of sight, and leaves its turns to purge.lua. Returns whether it existed.
local function discard(conversation)
  -- A deletion comes first, because a full Redis lets a script go on once it has written.
  redis.call('ZREM', key('conversations', 'all'), conversation)
  local owner = redis.call('HGET', key('conversation', conversation), 'owner')
  if not owner then
    return false
  end
  redis.call('ZREM', key('recent', owner), conversation)
  redis.call('UNLINK', key('conversation', conversation), key('words', conversation))
  if redis.call('EXISTS', key('turns', conversation)) == 1 then
    local turns = key('discarded', redis.call('ZRANGE', key('turns', conversation), 0, 0)[1])
    redis.call('RENAME', key('turns', conversation), turns)
    redis.call('RPUSH', key('conversations', 'discarded'), turns)
  end
  return true
end

local function forget_question(id)
  local owner, dataset = unpack(redis.call('HMGET', key('question', id), 'owner', 'dataset'))
  if owner then
    redis.call('DEL', key('question', id))
    redis.call('ZREM', key('questions-on', dataset), id)
    redis.call('ZREM', key('questions-of', owned(owner, dataset)), id)
  end
end

