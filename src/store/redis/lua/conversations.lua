-- Searches one page of an owner's conversations, the latest first. Returns the next page's cursor and the matches.
local owner, search, cursor, page_size = unpack(ARGV)

local function matches_search(conversation, title_words)
  if search == '' then
    return true
  end
  local question_words = redis.call('SMEMBERS', key('words', conversation))
  local text = title_words .. ' ' .. table.concat(question_words, ' ')
  for word in string.gmatch(search, '[^ ]+') do
    -- The last argument makes it a search for plain text, not for a pattern.
    if not string.find(text, word, 1, true) then
      return false
    end
  end
  return true
end

local conversations, next_cursor = read_page(key('recent', owner), cursor, page_size)
local found = {}
for _, conversation in ipairs(conversations) do
  local id, dataset, title, updated_at, title_words = unpack(
    redis.call('HMGET', key('conversation', conversation), 'id', 'dataset', 'title', 'updated_at', 'title_words'))
  if id and matches_search(conversation, title_words) then
    table.insert(found, { id, dataset, title, updated_at })
  end
end
return { next_cursor, found }
