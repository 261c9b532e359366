//! What compilers, databases and services report: remarks, plans and spans.

use std::io::{self, Write};

use fastrand::Rng;

/// LLVM's optimization record: mostly inlining, with some loads that were not eliminated.
pub(crate) fn llvm(out: &mut dyn Write, remarks: u64) -> io::Result<()> {
    let mut rng = Rng::with_seed(7);
    let symbol =
        |number: u64| format!("_ZN6engine8Operator11step_{:06}ERKNS_5BatchEi", number % 1_000_000);
    for at in 0..remarks {
        let (function, callee, cost) = (symbol(at / 40), symbol(rng.u64(..5000)), rng.u32(..900));
        let mut place = |indent: &str| {
            let (file, line, column) = (rng.u32(..60), rng.u32(1..3000), rng.u32(..80));
            let separator = if file % 4 == 0 {
                format!("\n{indent}                   ")
            } else {
                String::new()
            };
            format!(
                "DebugLoc:        {{ File: '/src/engine/operator_{file}.cpp', {separator}Line: {line}, Column: {column} }}"
            )
        };
        let (tag, pass, name) = match at % 5 {
            0 | 1 => ("Passed", "inline", "Inlined"),
            2 => ("Missed", "inline", "TooCostly"),
            _ => ("Missed", "gvn", "LoadClobbered"),
        };
        writeln!(
            out,
            "--- !{tag}\nPass:            {pass}\nName:            {name}\n{}",
            place("")
        )?;
        writeln!(out, "Function:        {function}\nArgs:")?;
        if pass == "gvn" {
            writeln!(out, "  - String:          'load of type '\n  - Type:            ptr")?;
            writeln!(
                out,
                "  - String:          ' not eliminated'\n  - String:          ' because it is clobbered by '"
            )?;
            writeln!(out, "  - ClobberedBy:     call\n    {}\n...", place("    "))?;
            continue;
        }
        let verb = if tag == "Passed" { "inlined" } else { "not inlined" };
        writeln!(
            out,
            "  - String:          ''''\n  - Callee:          {callee}\n    {}",
            place("    ")
        )?;
        writeln!(
            out,
            "  - String:          ''' {verb} into '''\n  - Caller:          {function}\n    {}",
            place("    ")
        )?;
        writeln!(
            out,
            "  - String:          '(cost='\n  - Cost:            '{cost}'\n  - String:          ', threshold='"
        )?;
        writeln!(out, "  - Threshold:       '325'\n  - String:          ')'\n...")?;
    }
    Ok(())
}

/// One OTLP request, in which each trace is a root with nine children.
pub(crate) fn otlp(out: &mut dyn Write, spans: u64) -> io::Result<()> {
    let mut rng = Rng::with_seed(8);
    let attribute = |key, kind, value: String| {
        format!(r#"{{"key":"{key}","value":{{"{kind}Value":"{value}"}}}}"#)
    };
    let resource = attribute("service.name", "string", "shop".to_owned());
    write!(
        out,
        r#"{{"resourceSpans":[{{"resource":{{"attributes":[{resource}]}},"scopeSpans":[{{"scope":{{"name":"app"}},"spans":["#
    )?;
    let id = |number: u64| (number + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    for at in 0..spans {
        let (root, child, comma) = (at / 10 * 10, at % 10, if at == 0 { "" } else { "," });
        let start = 1_798_198_092_000_000_000 + root * 30_000 + child * 100_000;
        let end = start + if child == 0 { 1_000_000 } else { rng.u64(1000..100_000) };
        let parent = if child == 0 {
            String::new()
        } else {
            format!(r#""parentSpanId":"{:016x}","#, id(root))
        };
        let attributes = [
            attribute("db.system", "string", "postgresql".to_owned()),
            attribute(
                "db.statement",
                "string",
                format!("select * from orders_{} where id = $1", rng.u8(..)),
            ),
            attribute("db.rows", "int", rng.u16(..).to_string()),
        ];
        write!(
            out,
            r#"{comma}{{"traceId":"{trace:016x}{trace:016x}","spanId":"{:016x}",{parent}"name":"query {child}","kind":3,"startTimeUnixNano":"{start}","endTimeUnixNano":"{end}","attributes":[{}],"events":[],"status":{{"code":0}},"links":[]}}"#,
            id(at),
            attributes.join(","),
            trace = id(root),
        )?;
    }
    out.write_all(b"]}]}]}")
}

/// libjay's explain text of one long program.
pub(crate) fn jay(out: &mut dyn Write, steps: u64) -> io::Result<()> {
    let sentences =
        (1..=steps / 5).map(|at| (at, format!("n{at} =. +/ {{qty}} * {{price}} + {at}")));
    writeln!(out, "source:")?;
    sentences.clone().try_for_each(|(_, text)| writeln!(out, "  {text}"))?;
    writeln!(out, "parameters: qty, price")?;
    for (at, text) in sentences {
        writeln!(
            out,
            "
sentence {at}  |  {text}
  assign n{at}  → scalar float
    fused kernel (2 ops: + *; +/ absorbed; block 8192)  → scalar float  [kernel ran]
      in 0:
        {{qty}}  → 4 $ integer
      in 1:
        {{price}}  → 4 $ float
      falls back to:
        monad +/
          reduce (insert between items)  ranks _ _ _
            + primitive  ranks 0 0 0
          y:
            dyad *
              * primitive  ranks 0 0 0
              x:
                {{qty}}
              y:
                {{price}}"
        )?;
    }
    Ok(())
}

/// A PostgreSQL plan that scans every partition of a table. A tenth of its nodes are InitPlans.
pub(crate) fn postgres(out: &mut dyn Write, nodes: u64) -> io::Result<()> {
    let figures = |indent: &str, milliseconds: f64| {
        let buffers = ["Shared", "Local"].into_iter().flat_map(|place| {
            ["Hit", "Read", "Dirtied", "Written"].map(|it| format!("\"{place} {it} Blocks\": 0"))
        });
        let own = format!(
            r#""Parallel Aware": false;"Startup Cost": 0.00;"Total Cost": 35.50;"Plan Rows": 13;"Plan Width": 8;"Actual Startup Time": 0.004;"Actual Total Time": {milliseconds:.3};"Actual Rows": 10;"Actual Loops": 1"#
        );
        let all = own.split(';').map(String::from).chain(buffers);
        Vec::from_iter(all.map(|it| format!("{indent}{it}"))).join(",\n")
    };
    let total = nodes as f64 * 0.05;
    write!(
        out,
        "[\n  {{\n    \"Plan\": {{\n      \"Node Type\": \"Append\",\n{},\n      \"Plans\": [",
        figures("      ", total)
    )?;
    for at in 0..nodes {
        let (own, time) = match at < nodes / 10 {
            true => (
                format!(
                    r#""Node Type": "Result";"Parent Relationship": "InitPlan";"Subplan Name": "InitPlan {} (returns ${at})""#,
                    at + 1
                ),
                0.002,
            ),
            false => (
                format!(
                    r#""Node Type": "Seq Scan";"Parent Relationship": "Member";"Relation Name": "orders_{at}";"Alias": "orders_{at}";"Filter": "(id = ${})""#,
                    at / 10
                ),
                0.04,
            ),
        };
        let (comma, own) = (if at == 0 { "" } else { "," }, own.replace(';', ",\n          "));
        write!(
            out,
            "{comma}\n        {{\n          {own},\n{}\n        }}",
            figures("          ", time)
        )?;
    }
    write!(
        out,
        "\n      ]\n    }},\n    \"Planning Time\": 9.5,\n    \"Execution Time\": {:.3}\n  }}\n]\n",
        total + 1.0
    )
}
