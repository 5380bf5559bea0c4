//! Every read and write is one Lua script, which makes it atomic.

use std::sync::LazyLock;

use redis::Script;

macro_rules! scripts {
    ($($name:ident = $file:literal,)*) => {$(
        pub static $name: LazyLock<Script> = LazyLock::new(|| {
            Script::new(concat!(include_str!("lua/prelude.lua"), include_str!(concat!("lua/", $file))))
        });
    )*};
}

pub static OPEN: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("lua/open.lua")));

scripts! {
    ADD_TO_COUNTER = "add_to_counter.lua",
    BEGIN_TURN = "begin_turn.lua",
    CONVERSATION = "conversation.lua",
    CONVERSATIONS = "conversations.lua",
    CREATE_CONVERSATION = "create_conversation.lua",
    DELETE_SAVED_QUESTION = "delete_saved_question.lua",
    DELETE_SAVED_QUESTIONS = "delete_saved_questions.lua",
    DELETE_SESSION = "delete_session.lua",
    DISCARD = "discard.lua",
    DISCARD_OLD = "discard_old.lua",
    PING = "ping.lua",
    PURGE = "purge.lua",
    RENAME = "rename.lua",
    REQUEST_STOP = "request_stop.lua",
    REQUESTS = "requests.lua",
    SAVE_QUESTION = "save_question.lua",
    SAVE_SESSION = "save_session.lua",
    SAVE_TURN = "save_turn.lua",
    SAVED_PARTS = "saved_parts.lua",
    SAVED_QUESTIONS = "saved_questions.lua",
    SESSION = "session.lua",
    SET_FEEDBACK = "set_feedback.lua",
    TURNS = "turns.lua",
}
