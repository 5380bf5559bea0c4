//! The Lua scripts. Every read and write is one script, which makes it atomic.

use std::sync::LazyLock;

use redis::Script;

/// The format of the keys that these scripts read and write.
pub const FORMAT: u32 = 2;

/// The migrations come first, in order. Each does nothing unless the store has the format before its own.
pub static OPEN: LazyLock<Script> = LazyLock::new(|| {
    Script::new(concat!(
        include_str!("lua/migrate_to_2.lua"),
        include_str!("lua/open.lua")
    ))
});

/// Declares scripts that begin with `prelude.lua`.
macro_rules! scripts {
    ($($name:ident = $file:literal,)*) => {$(
        pub static $name: LazyLock<Script> = LazyLock::new(|| {
            Script::new(concat!(include_str!("lua/prelude.lua"), include_str!(concat!("lua/", $file))))
        });
    )*};
}

scripts! {
    ADD_TO_COUNTER = "add_to_counter.lua",
    BEGIN_TURN = "begin_turn.lua",
    CONVERSATION = "conversation.lua",
    CONVERSATIONS = "conversations.lua",
    CREATE_CONVERSATION = "create_conversation.lua",
    DELETE_DOCUMENT = "delete_document.lua",
    DELETE_SESSION = "delete_session.lua",
    DISCARD = "discard.lua",
    DISCARD_OLD = "discard_old.lua",
    DOCUMENT = "document.lua",
    DOCUMENTS = "documents.lua",
    OWNER_NAMES = "owner_names.lua",
    PING = "ping.lua",
    PURGE = "purge.lua",
    RENAME = "rename.lua",
    REQUEST_STOP = "request_stop.lua",
    REQUESTS = "requests.lua",
    SAVE_SESSION = "save_session.lua",
    SAVE_TURN = "save_turn.lua",
    SAVED_COUNTS = "saved_counts.lua",
    SESSION = "session.lua",
    SET_FEEDBACK = "set_feedback.lua",
    TABLE = "table.lua",
    TRANSFER_CONVERSATION = "transfer_conversation.lua",
    TRANSFER_DOCUMENTS = "transfer_documents.lua",
    TURNS = "turns.lua",
    WRITE_DOCUMENT = "write_document.lua",
}
