-- Looks through one batch of keys for an owner's documents, and gives them to another. Returns the next cursor or false.
local from, to, cursor, batch_size = unpack(ARGV)
local next_cursor, lists = unpack(redis.call('SCAN', cursor, 'MATCH', 'causette:documents-of:*', 'COUNT', batch_size))

local prefix = owned(from, '')
for _, list in ipairs(lists) do
  local kind, owner_and_scope = string.match(list, '^causette:documents%-of:([^:]*):(.*)$')
  if string.sub(owner_and_scope, 1, #prefix) == prefix then
    local new_list = owner_list(kind, string.sub(owner_and_scope, #prefix + 1), to)
    for _, id in ipairs(redis.call('ZRANGE', list, 0, -1)) do
      redis.call('HSET', document_key(kind, id), 'owner', to)
    end
    redis.call('ZUNIONSTORE', new_list, 2, new_list, list)
    redis.call('DEL', list)
  end
end
return next_cursor ~= '0' and next_cursor
