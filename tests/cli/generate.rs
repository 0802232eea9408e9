//! `devicequery generate`

use crate::support::{Host, read};

#[test]
fn man_pages_go_into_a_folder_that_is_not_there_yet() {
    let host = Host::new();
    host.run("generate man share/man/man1").exits(0);
    assert!(read(host.path("share/man/man1/devicequery-fleet.1")).contains("baseline"));
}

#[test]
fn a_file_in_place_of_the_folder_is_named() {
    let host = Host::new();
    host.write("taken", "");
    host.run("generate man taken").exits(2).says("error: taken: ");
}
