//! Seeded properties of the writer and the reader. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a longer fuzz run.

use crate::support::{Host, fat_binary, node, sections, shared_library};
use devicequery::{Fleet, Identity, Layout, Requirements, Snapshot, Verdict, diff, read, write_classic, write_json};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::json;
use std::collections::BTreeSet;

fn config() -> ProptestConfig {
    let default = ProptestConfig::default();
    let rng_seed = if default.rng_seed == RngSeed::Random { RngSeed::Fixed(2007) } else { default.rng_seed };
    ProptestConfig { rng_seed, failure_persistence: None, max_shrink_iters: 200, ..default }
}

const RANGE_PIECES: &[&str] =
    &["n", "[", "]", "[1-5", "-", ",", "/", "0", "7", "09", "4294967296", "(", ")", "!", "&", "^", "@", ".", " ", "é"];

/// How one node's output differs from the usual.
#[derive(Clone, Copy, Debug)]
enum Quirk {
    Stops,
    LosesALine,
    Says(&'static str),
    GoesOn(&'static str),
}

const SMI_CSV: &str = "index, name, memory.total [MiB]\n0, Tesla T4, 15360 MiB";
const QUIRKS: &[Quirk] = &[
    Quirk::Stops,
    Quirk::LosesALine,
    Quirk::Says("Warp size: 16"),
    Quirk::Says("Warp size:"),
    Quirk::Says("{"),
    Quirk::Says("Result = FAIL"),
    Quirk::Says(SMI_CSV),
    Quirk::Says("NVRM: Xid (PCI:0000:3b:00): 79, pid=1"),
    Quirk::GoesOn(SMI_CSV),
    Quirk::GoesOn("cudaGetDeviceCount returned 3\nResult = FAIL"),
];

fn layouts() -> impl Strategy<Value = Layout> {
    use Layout::*;
    select(vec![Cuda13, Cuda12, Cuda10, Cuda9, Cuda7, Sdk4, Sdk3, DemoSuite])
}

/// Machines whose every attribute is drawn at random.
fn machines() -> impl Strategy<Value = Snapshot> {
    let names = select(vec!["Tesla T4", "GeForce GTX 1050 Ti with Max-Q Design", "A100 MIG 1g.10gb", "Device 3 (CPU)"]);
    let gpu = (names, select(vec![(2, 1), (7, 5), (12, 0)]), 1u64..1 << 38, prop::collection::vec(any::<u32>(), 64));
    prop::collection::vec(gpu, 1..4).prop_map(|gpus| {
        let mut machine = node(gpus.len());
        for (gpu, (name, (major, minor), bytes, draws)) in
            machine["devices"].as_array_mut().unwrap().iter_mut().zip(gpus)
        {
            for ((key, value), draw) in gpu["attributes"].as_object_mut().unwrap().iter_mut().zip(draws) {
                *value = json!(match (key.as_str(), value.as_u64().unwrap() as u32) {
                    ("compute_capability_major", _) => major,
                    ("compute_capability_minor", _) => minor,
                    ("compute_mode", _) => draw % 3,
                    (_, 0 | 1) => draw % 2,
                    (_, usual) => 1 + draw % usual,
                });
            }
            (gpu["name"], gpu["total_memory_bytes"]) = (json!(name), json!(bytes));
            gpu["compute_capability"] = json!(format!("{major}.{minor}"));
        }
        read(machine.to_string().as_bytes()).unwrap().snapshot
    })
}

fn text(snapshot: &Snapshot, layout: Layout) -> String {
    let mut bytes = Vec::new();
    write_classic(snapshot, layout, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// What happens to a report on its way into a ticket. `#` in a prefix is the line's number.
#[derive(Clone, Debug)]
struct Mangling {
    spacing: &'static str,
    wrap_at: Option<usize>,
    is_html: bool,
    is_coloured: bool,
    prefix: &'static str,
    ending: &'static str,
}

fn manglings() -> impl Strategy<Value = Mangling> {
    let prefixes =
        vec!["", "    ", "> > ", "// ", " * ", "#\t", "cuda_1  | ", "2024-03-01T10:00:#Z ", "[INFO] job #: "];
    let endings = vec!["\n", "\r\n", "   \n", "\n\n", "<br>\n"];
    let spacings = vec!["kept", " ", "\t", "\u{a0}", "&nbsp;"];
    (select(spacings), prop::option::of(40usize..100), any::<[bool; 2]>(), select(prefixes), select(endings)).prop_map(
        |(spacing, wrap_at, [is_html, is_coloured], prefix, ending)| Mangling {
            spacing,
            wrap_at,
            is_html,
            is_coloured,
            prefix,
            ending,
        },
    )
}

impl Mangling {
    fn wrapped<'a>(&self, mut line: &'a str) -> Vec<&'a str> {
        let mut pieces = Vec::new();
        while let Some(space) = self.wrap_at.and_then(|width| line.get(..width)?.rfind(' ')) {
            pieces.push(&line[..space]);
            line = &line[space + 1..];
        }
        [pieces, vec![line]].concat()
    }

    fn apply(&self, text: &str) -> String {
        let mangle = |(number, line): (usize, &str)| {
            let mut line = line.to_owned();
            if self.is_html {
                line = line.replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
            }
            if self.spacing != "kept" {
                line = line.split_whitespace().collect::<Vec<_>>().join(self.spacing);
            }
            if self.is_coloured {
                line = format!("\u{1b}[32m{line}\u{1b}[0m");
            }
            [&self.prefix.replace('#', &(number + 1).to_string()), &line, self.ending].concat()
        };
        let report: String = text.lines().flat_map(|line| self.wrapped(line)).enumerate().map(mangle).collect();
        format!("Hello, here is my output:\n```\n$ ./deviceQuery\n{report}```\nWhy is device 0 slow?\n")
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_machine_does_not_differ_from_its_text(machine in machines(), layout in layouts()) {
        let saved = read(text(&machine, layout).as_bytes()).unwrap();
        prop_assert_eq!(saved.warnings, []);
        prop_assert_eq!(diff(&machine, &saved.snapshot, Identity::Compare).differences, []);
        prop_assert_eq!(read(text(&saved.snapshot, layout).as_bytes()).unwrap().snapshot, saved.snapshot);
    }

    #[test]
    fn mangling_loses_nothing(machine in machines(), layout in layouts(), mangling in manglings()) {
        let clean = text(&machine, layout);
        let mangled = mangling.apply(&clean);
        let (expected, found) = (read(clean.as_bytes()).unwrap(), read(mangled.as_bytes()).unwrap());
        let comparison = diff(&expected.snapshot, &found.snapshot, Identity::Compare);
        prop_assert!(found.snapshot == expected.snapshot, "{comparison:?}\n{:?}\n{mangled}", found.warnings);
    }

    #[test]
    fn a_cut_never_gives_a_wrong_value(machine in machines(), layout in layouts(), cut: Index) {
        let whole = text(&machine, layout);
        let start = &whole[..cut.index(whole.len())];
        let headers = start.lines().filter(|line| line.starts_with("Device ") && line.matches('"').count() == 2).count();
        match read(start.as_bytes()) {
            Ok(saved) => {
                prop_assert_eq!(diff(&machine, &saved.snapshot, Identity::Compare).differences, [], "{}", start);
                prop_assert_eq!(saved.snapshot.devices.len(), headers, "{}", start);
            }
            Err(error) => prop_assert!(!start.contains("Device 0"), "{error}\n{start}"),
        }
    }

    #[test]
    fn lines_cut_to_a_window_never_give_a_wrong_value(machine in machines(), layout in layouts(), width in 40usize..90) {
        let cut: String = text(&machine, layout).lines().map(|line| format!("{line:.width$}\n")).collect();
        // Values start at about column 50. A narrower window can leave only the banner, which is rightly refused.
        let saved = read(cut.as_bytes());
        if width < 50 && matches!(saved, Err(devicequery::ReadError::OnlyBanner)) {
            return Ok(());
        }
        let comparison = diff(&machine, &saved.unwrap().snapshot, Identity::Compare);
        prop_assert_eq!(comparison.differences, [], "{}", cut);
        prop_assert!(comparison.compared > if width < 60 { 0 } else { 10 }, "{}", cut);
    }

    #[test]
    fn fleet_accounts_for_every_node_and_damage_never_makes_it_pass(
        machine in machines(),
        kinds in prop::collection::vec((0usize..4, any::<bool>()), 2..5),
        (victim, cut, removed) in (any::<Index>(), any::<Index>(), prop_oneof![0usize..200, Just(usize::MAX)]),
    ) {
        let mut json = Vec::new();
        write_json(&machine, &mut json).unwrap();
        let (json, text) = (String::from_utf8(json).unwrap(), text(&machine, Layout::Cuda13));
        let bad = ["cudaGetDeviceCount returned 3\nResult = FAIL\n", "", &text[..70], &json.replace("pass", "fail")];
        let mut reports = vec![bad[kinds[0].0].to_owned()];
        reports.extend(kinds[1..].iter().map(|&(_, is_json)| if is_json { json.clone() } else { text.clone() }));
        let damaged = victim.index(reports.len());
        let start = cut.index(reports[damaged].len() + 1);
        let end = reports[damaged].len().min(start.saturating_add(removed));
        reports[damaged].drain(start..end);
        let mut fleet = Fleet::new(Requirements::default());
        reports.iter().enumerate().for_each(|(n, report)| fleet.add_stream(&format!("n{n}"), report.as_bytes()));
        let found = fleet.finish();
        let grouped = found.groups.iter().flat_map(|group| &group.hosts);
        let named: BTreeSet<&String> = grouped.chain(found.problems.iter().map(|problem| &problem.host)).collect();
        prop_assert_eq!((found.result, named.len()), (Verdict::Fail, reports.len()), "{:?}", found);
    }

    #[test]
    fn a_damaged_program_is_read_or_refused(
        targets in prop::collection::vec(select(vec!["sm_75", "sm_90a", "sm_100f", "compute_80:8.4"]), 1..6),
        edits in prop::collection::vec((any::<Index>(), select(vec![0, 1, 0x7f, 0xff])), 0..6),
        cut in prop::option::weighted(0.2, any::<Index>()),
    ) {
        let mut file = shared_library(&fat_binary(&targets.join(" ")), &["libm.so.6"]);
        let length = file.len();
        edits.iter().for_each(|(place, byte)| file[place.index(length)] = *byte);
        file.truncate(cut.map_or(length, |cut| cut.index(length)));
        let (host, machine) = (Host::new(), read(node(1).to_string().as_bytes()).unwrap().snapshot);
        let images = devicequery::inspect(&[host.write("lib.so", file)], machine, |_| {})
            .map(|found| found.files[0].code.values().sum::<u64>() as usize);
        match (edits.is_empty(), cut) {
            (true, None) => prop_assert_eq!(images.unwrap(), targets.len()),
            (true, Some(_)) => prop_assert!(images.is_err()),
            _ => prop_assert!(images.unwrap_or(0) <= targets.len()),
        }
    }

    #[test]
    fn no_damage_to_a_paste_makes_doctor_panic(
        pastes in prop::collection::vec(select([sections("smi.txt"), sections("pastes.txt")].concat()), 1..4),
        edits in prop::collection::vec((any::<Index>(), 0usize..30, select(vec!["", "é", "\n", "|", ":", "<", ",", "\t", "18446744073709551615"])), 1..12),
    ) {
        let mut bytes: Vec<u8> = pastes.into_iter().flat_map(|paste| paste.1.into_bytes()).collect();
        for (place, removed, inserted) in edits {
            let start = place.index(bytes.len() + 1);
            bytes.splice(start..bytes.len().min(start + removed.saturating_sub(15)), inserted.bytes());
        }
        if let Ok((diagnosis, _)) = devicequery::diagnose_saved(bytes.as_slice()) {
            let mut json = Vec::new();
            write_json(&diagnosis.snapshot, &mut json).unwrap();
            prop_assert_eq!(read(json.as_slice()).unwrap().snapshot, diagnosis.snapshot);
        }
    }

    #[test]
    fn no_host_range_panics(range in prop::collection::vec(select(RANGE_PIECES), 1..10)) {
        if let Ok(fleet) = Fleet::new(Requirements::default()).expect(&range.concat()) {
            prop_assert!(!fleet.finish().missing.is_empty());
        }
        let mut fleet = Fleet::new(Requirements::default());
        fleet.add_stream("log", format!("clush: {}: exited with exit code 1\n", range.concat()).as_bytes());
        prop_assert_eq!(fleet.finish().result, Verdict::Fail);
    }

    #[test]
    fn no_damage_makes_the_reader_or_the_writers_panic(
        machine in machines(),
        layout in layouts(),
        is_json: bool,
        edits in prop::collection::vec((any::<Index>(), 0usize..40, prop_oneof![
            prop::collection::vec(any::<u8>(), 0..6),
            select(vec!["-", "4294967295", "99999999999999999999", "\n", "\"", "{", "}", "é", "Device 7: \"", "&#0;", "."])
                .prop_map(Vec::from),
        ]), 1..20),
    ) {
        let mut bytes = Vec::new();
        if is_json { write_json(&machine, &mut bytes) } else { write_classic(&machine, layout, &mut bytes) }.unwrap();
        for (place, removed, inserted) in edits {
            let start = place.index(bytes.len());
            bytes.splice(start..bytes.len().min(start + removed.saturating_sub(20)), inserted);
        }
        if let Ok(saved) = read(bytes.as_slice()) {
            text(&saved.snapshot, layout);
            diff(&machine, &saved.snapshot, Identity::Compare);
            let mut json = Vec::new();
            write_json(&saved.snapshot, &mut json).unwrap();
            prop_assert_eq!(read(json.as_slice()).unwrap().snapshot, saved.snapshot);
        }
    }
}

proptest! {
    // Fewer cases, since each is a whole cluster, read twice.
    #![proptest_config(ProptestConfig { cases: config().cases.div_ceil(4), ..config() })]

    #[test]
    fn nodes_that_print_alike_are_read_as_if_each_were_alone(
        machine in machines(),
        layout in layouts(),
        quirks in prop::collection::vec(prop::collection::vec((any::<Index>(), select(QUIRKS)), 0..3), 1..12),
        kinds in prop::collection::vec(any::<Index>(), 2..16),
        at_once in 1usize..6,
    ) {
        let usual = text(&machine, layout);
        let mut outputs = Vec::new();
        for kind in kinds {
            let mut lines: Vec<&str> = usual.lines().collect();
            for &(place, quirk) in kind.get(&quirks) {
                let at = place.index(lines.len() + 1);
                match quirk {
                    Quirk::Stops => lines.truncate(at),
                    Quirk::LosesALine => drop(lines.drain(at..lines.len().min(at + 1))),
                    Quirk::Says(more) => drop(lines.splice(at..at, more.lines())),
                    Quirk::GoesOn(more) => lines.extend(more.lines()),
                }
            }
            outputs.push(lines);
        }
        let judge = |first_line: &str| {
            let mut launch: String = (0..outputs.len()).map(|node| format!("n{node}: {first_line}\n")).collect();
            for first in (0..outputs.len()).step_by(at_once) {
                for number in 0..outputs.iter().map(Vec::len).max().unwrap() {
                    for (node, lines) in outputs.iter().enumerate().skip(first).take(at_once) {
                        launch.extend(lines.get(number).map(|line| format!("n{node}: {line}\n")));
                    }
                }
            }
            let mut seen = Vec::new();
            let mut fleet = Fleet::new(Requirements::default()).on_report(|host, snapshot| seen.push(json!([host, snapshot])));
            fleet.add_stream("log", launch.as_bytes());
            let report = json!(fleet.finish());
            (report, seen)
        };
        // A line this long is never shared, and nor is what follows it.
        prop_assert_eq!(judge(""), judge(&" ".repeat(2000)));
    }
}
