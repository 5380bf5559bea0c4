//! The kinds of live database, and how an address chooses among them.

use std::sync::Arc;
use std::time::Duration;

use super::remote::address::{Address, AddressFormat, MalformedAddress, PASSWORD_VARIABLE};
use super::remote::{ConnectError, Driver, Options, PROFILE_PASS_TIME, RemoteSource};
use super::{Source, databricks, mysql, postgres, trino};

/// To add a kind of database, write its folder and list its driver here.
static DRIVERS: &[&Driver] = &[
    &postgres::DRIVER,
    &mysql::DRIVER,
    &trino::DRIVER,
    &databricks::DRIVER,
];

/// How the address of each kind of database starts, such as `postgres://`.
pub fn schemes() -> Vec<String> {
    DRIVERS
        .iter()
        .map(|driver| format!("{}://", driver.address_format.scheme))
        .collect()
}

pub fn is_address(text: &str) -> bool {
    driver_for(text).is_some()
}

/// The environment variable that holds the password of that database.
pub fn password_variable(address: &str) -> &'static str {
    driver_for(address).map_or(PASSWORD_VARIABLE, |driver| {
        driver.address_format.password_variable
    })
}

/// A stable name for the database, without its password.
pub fn public_name(address: &str) -> String {
    let Some(driver) = driver_for(address) else {
        return "…".into();
    };
    match Address::parse(address, &driver.address_format) {
        Ok(address) => address.public_name(),
        // Any part of a malformed address may belong to the password.
        Err(_) => format!("{}://…", driver.address_format.scheme),
    }
}

pub async fn connect(address: &str, options: Options) -> Result<Arc<dyn Source>, ConnectError> {
    connect_with_pass_time(address, options, PROFILE_PASS_TIME).await
}

/// `pass_time` is the time for sampling the tables, and again for counting their rows.
pub async fn connect_with_pass_time(
    address: &str,
    options: Options,
    pass_time: Duration,
) -> Result<Arc<dyn Source>, ConnectError> {
    let driver = driver_for(address).ok_or_else(unknown_scheme)?;
    let format = &driver.address_format;
    let mut address =
        Address::parse(address, format).map_err(|reason| malformed(reason, format))?;
    address.password = address.password.or(options.password);
    let source = RemoteSource::open(driver, address, &options.tables, pass_time).await?;
    Ok(Arc::new(source))
}

pub fn driver_for(address: &str) -> Option<&'static Driver> {
    DRIVERS
        .iter()
        .copied()
        .find(|driver| driver.address_format.matches(address))
}

fn unknown_scheme() -> ConnectError {
    let schemes = schemes().join(" or ");
    ConnectError::new(format!("A database's address starts with {schemes}."))
}

fn malformed(reason: MalformedAddress, format: &AddressFormat) -> ConnectError {
    ConnectError::new(format!(
        "The database's address cannot be read: {reason}. Write {}, and put the password in {}.",
        format.template, format.password_variable
    ))
}
