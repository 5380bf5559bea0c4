-- Looks through one batch of keys for owners who have a name. Returns the next cursor or false, and the names.
local cursor, batch_size = unpack(ARGV)
local next_cursor, keys = unpack(redis.call('SCAN', cursor, 'MATCH', 'causette:*:user:*', 'COUNT', batch_size))

local names = {}
for _, found in ipairs(keys) do
  local owner = string.match(found, '^causette:recent:(.*)$')
  local length, rest = string.match(found, '^causette:documents%-of:[^:]*:(%d+):(.*)$')
  if length then
    owner = string.sub(rest, 1, tonumber(length))
  end
  local name = owner and string.match(owner, '^user:(.*)$')
  if name then
    table.insert(names, name)
  end
end
return { next_cursor ~= '0' and next_cursor, names }
