-- Comes before every script except open.lua and the migrations. It checks the format and defines shared functions.
--
-- Times are microseconds since 1970, on Redis's clock. Redis gives `false` for a value that is missing, and sends
-- `false` back as nil. Causette passes booleans as '1' and '0'.

-- Since the connection was made, the database may have been emptied, or upgraded by another replica.
local expected_format = table.remove(ARGV, 1)
if redis.call('HGET', 'causette:store', 'format') ~= expected_format then
  return redis.error_reply('REOPEN the format has changed')
end

local function key(prefix, name)
  return 'causette:' .. prefix .. ':' .. name
end

-- Joins an owner and a name. The owner's length keeps two pairs apart even if they contain colons.
local function owned(owner, name)
  return #owner .. ':' .. owner .. ':' .. name
end

local function now()
  local seconds, microseconds = unpack(redis.call('TIME'))
  return seconds * 1000000 + microseconds
end

-- The score that puts a new member after all the others of a sorted set.
local function next_score(set)
  local _, highest = unpack(redis.call('ZRANGE', set, -1, -1, 'WITHSCORES'))
  return (highest or 0) + 1
end

-- Reads a sorted set from its highest score down. Returns the members, and the next page's cursor or false.
local function read_page(set, cursor, page_size)
  local members = redis.call('ZREVRANGEBYSCORE', set, cursor, '-inf', 'LIMIT', 0, page_size)
  if #members < tonumber(page_size) then
    return members, false
  end
  -- The parenthesis excludes the score itself.
  return members, '(' .. redis.call('ZSCORE', set, members[#members])
end

-- Conversations. In every script, `conversation` is `owned(owner, id)` and `turn` is a turn's id.

local function has_turn(conversation, turn)
  return redis.call('ZSCORE', key('turns', conversation), turn) ~= false
end

local function release_lease(conversation)
  redis.call('HDEL', key('conversation', conversation), 'lease_turn', 'lease_holder', 'lease_expires_at', 'stop')
end

-- Returns the turn that holds the conversation's lease, or false. An expired lease is released first.
local function running_turn(conversation)
  local turn, expires_at =
    unpack(redis.call('HMGET', key('conversation', conversation), 'lease_turn', 'lease_expires_at'))
  if turn and tonumber(expires_at) <= now() then
    release_lease(conversation)
    return false
  end
  return turn
end

-- Deletes a conversation, and queues its turns for purge.lua. Returns whether it existed.
local function discard(conversation)
  -- A full Redis allows deletions, and lets a script write anything after its first write. So a deletion comes first.
  redis.call('ZREM', key('conversations', 'all'), conversation)
  local owner = redis.call('HGET', key('conversation', conversation), 'owner')
  if not owner then
    return false
  end
  redis.call('ZREM', key('recent', owner), conversation)
  redis.call('UNLINK', key('conversation', conversation), key('words', conversation))

  -- The set of turns takes a unique name, because a new conversation may reuse the id before it is purged.
  local first_turn = redis.call('ZRANGE', key('turns', conversation), 0, 0)[1]
  if first_turn then
    local discarded_turns = key('discarded', first_turn)
    redis.call('RENAME', key('turns', conversation), discarded_turns)
    redis.call('RPUSH', key('conversations', 'discarded'), discarded_turns)
  end
  return true
end

-- Documents. The name of a kind never contains a colon.

local function document_key(kind, id)
  return key('document', kind .. ':' .. id)
end

-- The sorted set of everyone's documents in a scope.
local function scope_list(kind, scope)
  return key('documents-in', kind .. ':' .. scope)
end

-- The sorted set of one owner's documents in a scope.
local function owner_list(kind, scope, owner)
  return key('documents-of', kind .. ':' .. owned(owner, scope))
end

-- Returns the document's fields, or false.
local function read_document(kind, id)
  local owner, scope, version, body =
    unpack(redis.call('HMGET', document_key(kind, id), 'owner', 'scope', 'version', 'body'))
  if not owner then
    return false
  end
  return { id, owner, scope, version, body }
end

-- Removes a document that exists, and takes it off both of its lists.
local function remove_document(kind, id)
  local owner, scope = unpack(redis.call('HMGET', document_key(kind, id), 'owner', 'scope'))
  redis.call('DEL', document_key(kind, id))
  redis.call('ZREM', scope_list(kind, scope), id)
  redis.call('ZREM', owner_list(kind, scope, owner), id)
end

