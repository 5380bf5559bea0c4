-- Returns a document, or nil.
local kind, id = unpack(ARGV)
return read_document(kind, id)
