//! Script features, limits and errors.

use std::sync::Arc;

use chaselab::level::{Actor, Behaviour, CatchResponse, Level, MovementModel, Point, TurnMode};
use chaselab::script::{self, TokenKind};
use chaselab::sim::{ActorId, PlayerInput, Scenario, SimulationError};
use chaselab::timeline::{InputLog, Outcome, RunCache, Simulation};
use chaselab::util::RandomStream;
use chaselab::{format, validation};
use proptest::prelude::*;

use crate::support::{
    TempDirectory, build_open_rows, build_proptest_config, load_builtin_level,
    parse_level_from_rows, run_level,
};

/// Builds a level with Cat at (1, 1) running `source`, and an unreachable Mouse.
fn build_script_level(source: &str) -> Level {
    let mut level = parse_level_from_rows(
        "......#. ......#. ......#. ......#.",
        r#"(name: "Cat", at: (1, 1), chases: "Mouse"), (name: "Mouse", at: (7, 3), speed: 3)"#,
    );
    level.actors[0].behaviour = Behaviour::Script(source.into());
    level
}

/// Returns the lines that `source` prints in Cat's first decision.
#[track_caller]
fn collect_script_output(source: &str) -> Vec<String> {
    let mut simulation = Simulation::new(build_script_level(source));
    let explanation = simulation
        .engine
        .explain_move(&simulation.current_frame.world, &PlayerInput::default(), ActorId::new(0))
        .unwrap();
    simulation.step();
    assert_eq!(simulation.world().error, None, "{source}");
    explanation.lines.into_iter().filter(|line| line.0 == "Says").map(|line| line.1).collect()
}

/// Runs `source` until it fails and returns the error. Uses a thread with the program's smallest
/// stack size.
#[track_caller]
fn run_to_error(source: &str) -> SimulationError {
    let level = build_script_level(source);
    let run_until_error = move || {
        assert_eq!(validation::find_errors(&level), []);
        let mut simulation = Simulation::new(level);
        assert_eq!(simulation.run_to_end(Some(5000)), Outcome::Failed);
        SimulationError::clone(simulation.world().error.as_ref().unwrap())
    };
    let thread = std::thread::Builder::new().stack_size(2 << 20).spawn(run_until_error).unwrap();
    thread.join().expect(source)
}

#[test]
fn starter_script_matches_its_builtin_behaviour() {
    let rows = "............ ....#....... ....#....##. ............ ..##........ ............";
    let base = parse_level_from_rows(
        rows,
        r#"(name: "Cat", at: (0, 0), behaviour: Direct, chases: "Mouse"),
           (name: "Mouse", at: (11, 5), behaviour: Wander)"#,
    );
    assert_eq!(script::TEMPLATES.len(), 4);
    for (&(name, source), seed) in script::TEMPLATES.iter().cycle().zip(0..400) {
        let mut level = base.clone();
        let mut rng = RandomStream::new(seed, name);
        level.rules.seed = seed;
        level.rules.turns = [TurnMode::Together, TurnMode::InOrder][rng.next_index(2)];
        for actor in level.actors.iter_mut() {
            actor.motion = [MovementModel::Grid4, MovementModel::Grid8, MovementModel::Free]
                [rng.next_index(3)];
            actor.speed = [0.3, 1.0, 1.0, 2.5][rng.next_index(4)];
            actor.interval = 1 + rng.next_index(2) as u32;
            actor.when_caught = [CatchResponse::Respawn, CatchResponse::Stay][rng.next_index(2)];
            actor.sight = [None, None, Some(8.0)][rng.next_index(3)];
        }
        let mut trace_with = |behaviour| {
            level.actors[usize::from(name == "Flee")].behaviour = behaviour;
            run_level(&level, 40).to_trace_csv()
        };
        let builtin_trace = trace_with(format::from_ron(name).unwrap());
        assert!(
            trace_with(Behaviour::Script(source.into())) == builtin_trace,
            "{name}, seed {seed}"
        );
    }
    assert!(Behaviour::list_defaults().contains(&Behaviour::Script(script::TEMPLATES[0].1.into())));
}

#[test]
fn builtin_script_level_catches_sooner_with_a_lead() {
    let get_catch_tick = |lead_ticks: u32| {
        let mut level = load_builtin_level("behaviours/script");
        let source = level.actors[0].behaviour.script().unwrap();
        let source = source.replace("ahead = 0", &format!("ahead = {lead_ticks}"));
        level.actors[0].behaviour = Behaviour::Script(source);
        run_level(&level, 500).catches()[0].tick
    };
    assert!(get_catch_tick(2) < get_catch_tick(0), "{:?}", [0, 1, 2, 3, 5, 8].map(get_catch_tick));
}

#[test]
fn script_expressions_evaluate_to_the_expected_values() {
    for (expression, expected) in [
        ("1 / 2", "0.5"),
        ("1 + 0.5 * 4", "3"),
        ("-1 % 4", "3"),
        ("2 ** -1", "0.5"),
        ("{ let x = 3; x /= 2; x += 1; x *= 2; x -= 0.25; x }", "4.75"),
        ("1 == 1.0 && 1 < 1.5 && !(2.5 <= 2) && [1, 2] == [1.0, 2.0]", "true"),
        ("[10, 20, 30][4 / 2]", "30"),
        ("[10, 20, 30][me.x]", "20"),
        ("{ let i = 0.5; i += 0.5; [10, 20][i] }", "20"),
        ("{ let m = #{i: [2.5]}; m.i[0] -= 1.5; [10, 20][m.i[0]] }", "20"),
        ("{ let i = 0.5; i *= 2; [10, 20][i] }", "20"),
        ("{ let x = 1; for n in 0..70 { x *= 2; } x == 2 ** 70 }", "true"),
        (
            r#"{ let s = "a"; s += 1; s += 0.5; let a = []; a += 1; a += 0.5; [s, a] }"#,
            r#"["a10.5", [1, 0.5]]"#,
        ),
        ("[sqrt(16), hypot(3, 4.0), sign(-0.2), round(2.5), max(1, 1.5)]", "[4, 5, -1, 3, 1.5]"),
        ("to_degrees(atan2(1, 0)) + cos(PI())", "89"),
        (
            "[me.x, me.y, target.x, target.y, target.speed, me.heading, tick]",
            "[1, 1, 7, 3, 3, 0, 1]",
        ),
        (
            "[is_wall(6, 0), is_wall(5.4, 0), is_wall(-1, 0), is_wall(1e300, 0)]",
            "[true, false, true, true]",
        ),
        (r#""gap " + 3 + `, ${[1.5, "a"]}`"#, r#"gap 3, [1.5, "a"]"#),
        ("{ let sum = 0; for n in 1..=4 { for m in [n, n] { sum += m; } } sum }", "20"),
        (
            "{ let a = [1]; a.push([2, 3]); a += [4]; a.shift(); [a.len(), [2, 3] in a] }",
            "[2, true]",
        ),
        (r#"{ memory.n = (memory.n ?? 0) + 1; ["n" in memory, memory] }"#, "[true, #{n: 1}]"),
    ] {
        assert_eq!(
            collect_script_output(&format!("say({expression}); [0, 0]")),
            [expected],
            "{expression}"
        );
    }
    assert_eq!(
        collect_script_output("fn twice(x) { 2 * x } print(twice(2)); debug(5);"),
        ["4", "5"]
    );
    assert_eq!(
        collect_script_output("for n in 0..1000 { say(n); }").len(),
        script::limits::MAX_OUTPUT_LINES
    );
}

#[test]
fn reference_lists_only_functions_that_exist() {
    let calls = script::REFERENCE.iter().flat_map(|entry| entry.0.split_inclusive(')'));
    for call in
        calls.filter(|call| call.ends_with(')')).map(|call| call.trim_start_matches([',', ' ']))
    {
        let receiver = match call {
            ".keys()" => "memory",
            _ if call.starts_with('.') => "list",
            _ => "",
        };
        let declarations =
            "let x = 1; let y = 0.5; let a = 1; let b = 2; let text = 1; let list = [1];";
        collect_script_output(&format!(
            "{declarations} let item = 1; let index = 0; {receiver}{call}; [0, 0]"
        ));
    }
}

const RANDOM_WALK_SCRIPT: &str = "
    memory.trail = memory.trail ?? [];
    memory.trail.push(me);
    if memory.trail.len() > 5 { memory.trail.shift(); }
    [random() - 0.5 + (memory.trail[0].x - me.x) / 9, random() - 0.5]";

#[test]
fn rewind_restores_script_state_and_rng() {
    let mut level = build_script_level(RANDOM_WALK_SCRIPT);
    let reference = run_level(&level, 300);
    let mut run_cache = RunCache::new(Arc::new(Scenario::new(level.clone())), InputLog::default());
    for tick in [300, 7, 150, 149, 0, 299] {
        assert!(
            run_cache.seek(tick, &mut || true).unwrap().world == reference.worlds[tick as usize]
        );
    }
    level.rules.seed = 1;
    assert_ne!(run_level(&level, 300).path("Cat"), reference.path("Cat"));

    let first_random = RandomStream::new(0, "Cat").next_f64();
    assert_eq!(collect_script_output("say(random());"), [first_random.to_string()]);
}

#[test]
fn cycle_detection_includes_script_state_and_is_disabled_by_tick() {
    let run_to_outcome = |source| {
        let mut level = build_script_level(source);
        level.rules.max_ticks = 50;
        Simulation::new(level).run_to_end(None)
    };
    assert_eq!(run_to_outcome("// tick\nsay(\"tick\");"), Outcome::Endless { period: 1 });
    assert_eq!(
        run_to_outcome("memory.n = ((memory.n ?? 0) + 1) % 7;"),
        Outcome::Endless { period: 7 }
    );
    assert_eq!(run_to_outcome("memory.n = (memory.n ?? 0) + 0.5;"), Outcome::TimeUp);
    assert_eq!(run_to_outcome("if `${tick}` == \"99\" { [1, 0] }"), Outcome::TimeUp);
}

#[test]
fn script_limits_allow_a_breadth_first_search_of_a_small_map() {
    let source = r#"
        let queue = [[target.x, target.y]];
        let seen = #{};
        while !queue.is_empty() {
            let cell = queue.shift();
            for step in [[1, 0], [0, 1], [-1, 0], [0, -1]] {
                let x = cell[0] - step[0];
                let y = cell[1] - step[1];
                if x == me.x && y == me.y { return step; }
                if !is_wall(x, y) && `${x},${y}` !in seen {
                    seen[`${x},${y}`] = true;
                    queue.push([x, y]);
                }
            }
        }"#;
    let mut level = build_script_level(source);
    level.map = parse_level_from_rows(&build_open_rows(20, 20), "").map;
    level.actors[1].at = Point::new(19.0, 19.0);
    let recorded = run_level(&level, 50);
    assert_eq!((recorded.outcome, recorded.last_world().tick), (Outcome::Caught, 36));
}

#[test]
fn script_runs_without_a_target() {
    let mut level = build_script_level("if target == () { [1, 0] } else { [0, 1] }");
    let get_end_position = |level: &Level| run_level(level, 2).final_state("Cat").position;
    assert_eq!(get_end_position(&level), Point::new(1.0, 3.0));
    let cat = &mut level.actors[0];
    (cat.sight, cat.idle) = (Some(1.0), cat.behaviour.clone());
    assert_eq!(get_end_position(&level), Point::new(3.0, 1.0));
    level.actors[0].chases = None;
    level.actors[0].idle = Behaviour::Still;
    assert_eq!(get_end_position(&level), Point::new(3.0, 1.0));
}

#[test]
fn script_runtime_error_stops_the_run_with_its_tick_and_line() {
    for (code, expected) in [
        ("loop { }", "never ends"),
        ("for n in 0..9000000000000 { }", "never ends"),
        ("deeper(0);", "too deep"),
        (r#"let s = "ab"; loop { s += s; }"#, "text has grown"),
        (r#"let s = "ab"; loop { s = `${s}${s}`; }"#, "text has grown"),
        ("let a = []; loop { a.push(1); }", "array has grown"),
        ("let a = [1]; loop { a += a; }", "array has grown"),
        ("let a = [1]; loop { a += 1; }", "array has grown"),
        ("let a = [1]; loop { a = [a, a]; }", "array has grown"),
        ("let m = #{}; for n in 0..5000 { m[`${n}`] = n; }", "map has grown"),
        (
            r#"let s = "a"; for n in 0..11 { s += s; } let m = #{}; for n in 0..200 { m[s + n] = n; } loop { let copy = m; }"#,
            "too often",
        ),
        ("for n in 0..20 { memory = #{inner: memory}; }", "nested more than"),
        ("memory.span = 1..3;", "cannot hold"),
        ("[1 / 0, 0]", "1 / 0 has no answer"),
        ("[sqrt(-1), 0]", "sqrt(−1) has no answer"),
        ("[1e300 * 1e300, 0]", "answer is [inf, 0]"),
        (r#""left""#, "answer is left"),
        ("[1, 2, 3]", "two numbers"),
        ("[me.z, 0]", "an actor has no `z`; it has x, y"),
        ("[sqr(4), 0]", "did you mean `sqrt`?"),
        ("memory.count += 1;", "first value"),
        ("memory.count /= 2;", "`/` cannot work on nothing and a number"),
        ("[1, 2][1 / 2]", "should be a whole number, but it is a fraction"),
        ("[1, 2][2]", "out of bounds"),
        ("me.x = 3;", ""),
        ("fn f() { me.x } f();", "pass it in"),
        (r#"throw "lost";"#, "lost"),
        ("sleep(100);", "no such function"),
        ("timestamp();", "no such function"),
    ] {
        let source =
            format!("if tick < 3 {{ return; }}\nfn deeper(n) {{ deeper(n + 1) }} {code}\n// End");
        let error = run_to_error(&source);
        assert_eq!((error.actor.index(), error.tick, error.line), (0, 3, Some(2)), "{error:?}");
        assert!(error.message.contains(expected), "{code}: {error:?}");
    }
    let memory_error =
        run_to_error("memory.all = memory.all ?? [];\nmemory.all.push(tick);\n[0, 0]");
    assert_eq!(
        (memory_error.tick, memory_error.line),
        (script::limits::MAX_ARRAY_ITEMS as u64 + 1, Some(2))
    );
}

#[test]
fn script_at_maximum_depth_fits_a_small_stack() {
    // Nests a wrapper as deeply as the parser allows, around an infinitely recursive call.
    let build_deepest_script = |prefix: &str, suffix: &str| {
        let build_nested_script = |depth| {
            format!("fn f(a) {{ {}f(a){} }} f(1)", prefix.repeat(depth), suffix.repeat(depth))
        };
        (1..)
            .map(build_nested_script)
            .take_while(|source| script::check_source(source).is_ok())
            .last()
            .unwrap()
    };
    let wrappers = [
        ("", " + 1"),
        ("[", "]"),
        ("abs(", ")"),
        ("if true {", "}"),
        ("`${", "}`"),
        ("a.max(", ")"),
    ];
    for (prefix, suffix) in wrappers {
        assert!(run_to_error(&build_deepest_script(prefix, suffix)).message.contains("too deep"));
    }
    // The most deeply nested value, copied and printed at the maximum call depth.
    let nested_value = "let a = 1; for n in 0..990 { a = #{m: [[a]]}; }";
    let sum = " + 1".repeat(40);
    let source = format!("fn f(a) {{ let b = a; say(b); b == a; f(a){sum} }} {nested_value} f(a)");
    assert!(run_to_error(&source).message.contains("too deep"));
    assert!(run_to_error("let a = []; loop { a = [a]; }").message.contains("array has grown"));
    for fragment in ["(", "[", "-", "{", "`${", "me.", "1+", "if true {} else ", "#{a:", "me[0]."] {
        assert!(script::check_source(&fragment.repeat(3000)).is_err());
    }
}

#[test]
fn script_error_names_the_first_of_many_failing_actors() {
    let mut level = build_script_level("loop { }");
    let first = level.actors[0].clone();
    level
        .actors
        .extend((0..3000).map(|index| Actor { name: format!("Cat {index}"), ..first.clone() }));
    let recorded = run_level(&level, 10);
    assert_eq!(
        recorded.last_world().error.as_ref().map(|error| (error.actor.index(), error.tick)),
        Some((0, 1))
    );
}

#[test]
fn script_check_rejects_syntax_errors_and_forbidden_keywords() {
    for (source, line, column, expected) in [
        ("let a = 1;\nlet b = ;", 2, 9, "unexpected ';'"),
        ("[1, 0\n\n", 1, 6, "expecting ']'"),
        ("[targt.x, 0]", 1, 2, "did you mean `target`?"),
        ("eval(\"1\")", 1, 1, "eval"),
        ("import \"a\" as a;", 1, 1, "import"),
        ("try { } catch { }", 1, 1, "try"),
        ("let f = |x| x;", 1, 9, "|"),
        (&" ".repeat(70_000), 1, 1, "limit"),
    ] {
        let error = script::check_source(source).unwrap_err();
        assert_eq!((error.line, error.column), (line, column), "{error}");
        assert!(error.message.contains(expected), "{error}");
    }
}

#[test]
fn cli_reports_the_line_of_a_script_error_and_fails() {
    let directory = TempDirectory::with_file(
        "a.ron",
        format::to_ron(&build_script_level("1;\nlet = 2")).unwrap(),
    );
    let check_output = directory.run_chaselab(&["check", "a.ron"]);
    assert_eq!(check_output.exit_code, Some(1));
    assert!(
        check_output.stdout.contains(": error: Cat's script has a mistake at line 2"),
        "{check_output:?}"
    );

    directory.write_file(
        "a.ron",
        format::to_ron(&build_script_level("print(7);\nwhile tick == 4 { }")).unwrap(),
    );
    let run_output = directory.run_chaselab(&["run", "a.ron"]);
    assert_eq!((run_output.exit_code, run_output.stdout.as_str()), (Some(1), ""));
    assert!(
        run_output.stderr.contains("Cat's script stops the run at tick 4, on line 2"),
        "{run_output:?}"
    );
    let json_output = directory.run_chaselab(&["run", "a.ron", "--json"]);
    assert!(
        json_output.exit_code == Some(1)
            && json_output.stdout.starts_with(r#"{"outcome":"failed","ticks":4"#)
    );
}

#[test]
fn highlighter_classifies_token_kinds() {
    use TokenKind::*;
    let source = r#"for é in 0..1.5e-3 { say("a\"") } /* /* */ */ // end"#;
    let tokens = script::tokenise(source)
        .into_iter()
        .filter(|token| !matches!(token.1, Whitespace | Symbol));
    let tokens: Vec<_> = tokens.map(|(range, kind)| (&source[range], kind)).collect();
    let expected = [
        ("for", Keyword),
        ("é", Identifier),
        ("in", Keyword),
        ("0", Number),
        ("1.5e-3", Number),
        ("say", Builtin),
        (r#""a\"""#, StringLiteral),
        ("/* /* */ */", Comment),
        ("// end", Comment),
    ];
    assert_eq!(tokens, expected);
}

proptest! {
    #![proptest_config(build_proptest_config(1000))]

    #[test]
    fn incomplete_source_is_fully_highlighted_and_never_panics(
        source in r#"(me|memory|let |fn |if |\.x|[-a1e.,;=+*/\\"'`$#{}()\[\]é \n]){0,14}"#
    ) {
        let joined: String = script::tokenise(&source).into_iter().map(|token| &source[token.0]).collect();
        prop_assert_eq!(&joined, &source);
        match script::check_source(&source) {
            Ok(()) => _ = run_level(&build_script_level(&source), 2),
            Err(error) => prop_assert!(error.line <= source.split('\n').count()),
        }
    }
}
