//! What launchers put around their nodes' output.

use super::hosts::is_host_character;

/// Words that stand before a colon at the start of a line and are no host's name.
const NOT_HOSTS: &[&str] = &[
    "srun",
    "sbatch",
    "salloc",
    "slurmstepd",
    "clush",
    "devicequery",
    "bash",
    "sh",
    "ssh",
    "sudo",
    "error",
    "warning",
    "warn",
    "note",
    "info",
    "debug",
    "integrated",
];

#[derive(Debug, PartialEq)]
pub enum Labelled<'a> {
    /// A node's label, such as `node7`, `12` or `[pod/name/container]`, and its line.
    Node(&'a str, &'a str),
    /// A line of dashes, as above and below the hosts' names in the output of `clush -b` and `dshbak`.
    Rule,
    /// The launcher's own remark about some nodes.
    Complaint(Subject<'a>, &'a str),
    Plain,
}

#[derive(Debug, PartialEq)]
pub struct Subject<'a> {
    /// A range.
    pub hosts: &'a str,
    /// srun's numbers for the tasks on them, such as `1-2`.
    pub ranks: Option<&'a str>,
}

pub fn classify(line: &str) -> Labelled<'_> {
    if line.starts_with("[pod/")
        && let Some(end) = line.find(']')
    {
        return Labelled::Node(&line[..=end], after_one_space(&line[end + 1..]));
    }
    if line.starts_with("Error from server") {
        return pod_complaint(line).unwrap_or(Labelled::Plain);
    }
    if let Some((label, rest)) = line.split_once(": ").or(line.strip_suffix(':').zip(Some("")))
        && is_ipv6_address(label)
    {
        return Labelled::Node(label, rest);
    }
    // srun pads its ranks.
    let trimmed = line.trim_ascii_start();
    let length = trimmed
        .bytes()
        .take_while(|&byte| is_host_character(byte) || matches!(byte, b'[' | b']' | b',' | b'@'))
        .count();
    let (label, rest) = trimmed.split_at(length);
    let is_rank = || label.bytes().all(|byte| byte.is_ascii_digit());
    match rest
        .strip_prefix(':')
        .filter(|rest| rest.is_empty() || rest.starts_with(char::is_whitespace))
        .map(after_one_space)
    {
        Some(rest) if label == "srun" => {
            task_complaint(rest).or_else(|| node_complaint(rest)).unwrap_or(Labelled::Plain)
        }
        Some(rest) if label == "clush" || label.starts_with("pdsh@") => host_complaint(rest).unwrap_or(Labelled::Plain),
        Some(_) if label.is_empty() || label.starts_with('[') => Labelled::Plain,
        Some(_) if trimmed.len() < line.len() && !is_rank() => Labelled::Plain,
        Some(_) if label.starts_with("slurmstepd") || NOT_HOSTS.iter().any(|word| word.eq_ignore_ascii_case(label)) => {
            Labelled::Plain
        }
        Some(rest) => Labelled::Node(label, rest),
        None if (15..=16).contains(&line.len()) && line.bytes().all(|byte| byte == b'-') => Labelled::Rule,
        None => Labelled::Plain,
    }
}

fn is_ipv6_address(label: &str) -> bool {
    let address = label.trim_matches(['[', ']']).split('%').next().unwrap_or_default();
    address.parse::<std::net::Ipv6Addr>().is_ok()
}

/// The two sides of the line's first colon, if a space follows it.
pub fn before_colon(line: &str) -> Option<(&str, &str)> {
    let (label, rest) = line.split_at(memchr::memchr(b':', line.as_bytes())?);
    Some((label, rest.strip_prefix(": ")?))
}

/// The rest of the line, if it starts with this label, a colon and a space.
#[inline]
pub fn after_label<'a>(line: &'a str, label: &str) -> Option<&'a str> {
    line.strip_prefix(label).filter(|_| !label.is_empty())?.strip_prefix(": ")
}

fn after_one_space(text: &str) -> &str {
    text.strip_prefix(char::is_whitespace).unwrap_or(text)
}

/// The range in `node[1-3] (3)`.
pub fn host_range(text: &str) -> Option<&str> {
    let range = text.split_once(" (").map_or(text, |(range, _)| range).trim();
    let belongs = |byte| is_host_character(byte) || matches!(byte, b'[' | b']' | b',' | b'/');
    (!range.is_empty() && range.bytes().all(belongs) || is_ipv6_address(range)).then_some(range)
}

/// `node3: ssh exited with exit code 255`
fn host_complaint(text: &str) -> Option<Labelled<'_>> {
    let (hosts, remark) = text.split_once(": ")?;
    about(hosts, remark)
}

/// `error: Task launch for StepId=1.0 failed on node node3: Connection refused`, or `error: Node failure on node3`.
fn node_complaint(text: &str) -> Option<Labelled<'_>> {
    let remark = text.strip_prefix("error: ")?;
    let (_, hosts) = remark.split_once(" failed on node ").or(remark.split_once("Node failure on "))?;
    about(hosts.split(':').next()?, remark)
}

/// `Error from server (BadRequest): container "main" in pod "query-x" is waiting to start`
fn pod_complaint(text: &str) -> Option<Labelled<'_>> {
    about(text.split_once(" pod \"")?.1.split('"').next()?, text)
}

fn about<'a>(hosts: &'a str, remark: &'a str) -> Option<Labelled<'a>> {
    Some(Labelled::Complaint(Subject { hosts: host_range(hosts)?, ranks: None }, remark))
}

/// `error: node2: task 1: Exited with exit code 1`, or `tasks 1-2`.
fn task_complaint(text: &str) -> Option<Labelled<'_>> {
    let (hosts, rest) = text.strip_prefix("error: ")?.split_once(": task")?;
    let (ranks, remark) = rest.trim_start_matches('s').split_once(": ")?;
    Some(Labelled::Complaint(Subject { hosts: host_range(hosts)?, ranks: Some(host_range(ranks)?) }, remark))
}
