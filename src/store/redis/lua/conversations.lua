-- Searches one batch, the latest first. Returns where the next begins, if there may be one, and the matches.
local owner, search, from, batch = unpack(ARGV)

local function matches(conversation, title_words)
  local words = title_words .. ' ' .. table.concat(redis.call('SMEMBERS', key('words', conversation)), ' ')
  for word in string.gmatch(search, '[^ ]+') do
    if not string.find(words, word, 1, true) then
      return false
    end
  end
  return true
end

local listed = redis.call('ZREVRANGEBYSCORE', key('recent', owner), from, '-inf', 'LIMIT', 0, batch)
local found = {}
for _, conversation in ipairs(listed) do
  local fields =
    redis.call('HMGET', key('conversation', conversation), 'id', 'dataset', 'title', 'updated_at', 'title_words')
  local title_words = table.remove(fields)
  if fields[1] and (search == '' or matches(conversation, title_words)) then
    table.insert(found, fields)
  end
end
return { #listed == tonumber(batch) and '(' .. redis.call('ZSCORE', key('recent', owner), listed[#listed]), found }
