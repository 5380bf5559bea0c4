//! A proxy in front of a test's own Redis, for faults of the network.

use std::io;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use super::redis_server::RedisServer;

pub enum NetworkFault {
    /// The connection closes instead of delivering the reply.
    LostReply,
    /// The connection stays open, and never delivers anything again.
    Silence,
}

pub struct Proxy {
    pub url: String,
    routing: Arc<Mutex<Routing>>,
}

struct Routing {
    redis_port: u16,
    next_fault: Option<NetworkFault>,
}

impl Proxy {
    /// It stops with the test's runtime.
    pub async fn start(redis: &RedisServer) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let proxy = Self {
            url: format!("redis://{}", listener.local_addr().unwrap()),
            routing: Arc::new(Mutex::new(Routing {
                redis_port: redis.port,
                next_fault: None,
            })),
        };
        let routing = proxy.routing.clone();
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(relay(client, routing.clone()));
            }
        });
        proxy
    }

    pub fn fail_next_reply(&self, fault: NetworkFault) {
        self.routing.lock().next_fault = Some(fault);
    }

    pub fn send_new_connections_to(&self, redis: &RedisServer) {
        self.routing.lock().redis_port = redis.port;
    }
}

async fn relay(mut client: TcpStream, routing: Arc<Mutex<Routing>>) -> io::Result<()> {
    let port = routing.lock().redis_port;
    let mut redis = TcpStream::connect(("127.0.0.1", port)).await?;
    let (mut from_client, mut to_client) = client.split();
    let (mut from_redis, mut to_redis) = redis.split();
    let replies = async {
        let mut reply = Vec::new();
        while from_redis.read_buf(&mut reply).await? > 0 {
            let fault = routing.lock().next_fault.take();
            match fault {
                None => to_client.write_all(&reply).await?,
                Some(NetworkFault::LostReply) => break,
                Some(NetworkFault::Silence) => std::future::pending().await,
            }
            reply.clear();
        }
        Ok(())
    };
    tokio::select! {
        ended = replies => ended,
        ended = tokio::io::copy(&mut from_client, &mut to_redis) => ended.map(drop),
    }
}
