-- Returns the documents of a scope, the latest first. If `owner` is absent, it returns everyone's.
local kind, scope, owner = unpack(ARGV)
local list = scope_list(kind, scope)
if owner then
  list = owner_list(kind, scope, owner)
end

local documents = {}
for _, id in ipairs(redis.call('ZREVRANGE', list, 0, -1)) do
  local document = read_document(kind, id)
  if document then
    table.insert(documents, document)
  end
end
return documents
