"""The same imports leave the same books on SQLite and on PostgreSQL."""

import random

START = 1767225600
BY = "run,user,job,job_name,node,model,state"
NAMES = ["train", "Train", "é", "a'b?", "=1+1", "<b>", "%_\\"]


def made_up_runs(count):
    """Some share a job's id, and some are just alike."""
    chance = random.Random(3)
    runs = []
    for number in range(1, count + 1):
        start = START + chance.randrange(40) * 3600
        job = number if number % 7 else number - 1
        runs.append((job, f"u{job % 5}", start, start + chance.randrange(1, 9) * 1800, chance.choice([1, 2, 8])))
    return runs + runs[:20]


def as_dump(runs, now):
    lines = ["JobID|JobIDRaw|User|State|Submit|Start|End|ElapsedRaw|NodeList|AllocTRES|JobName"]
    for job, user, start, end, gpus in runs:
        if start < now:
            alias = job if job % 3 else f"{job // 30}_{job % 30}"
            state, ended = ("COMPLETED", end) if end <= now else ("RUNNING", "Unknown")
            times = f"{start}|{start}|{ended}|{min(end, now) - start}"
            lines.append(f"{alias}|{job}|{user}|{state}|{times}|n[1-2]|gres/gpu:a100={gpus}|{NAMES[job % len(NAMES)]}")
    return "\n".join(lines) + "\n"


def as_table(runs, now):
    lines = ["job,user,start,end,gpus,job_name"]
    for job, user, start, end, gpus in runs:
        if start < now:
            name = NAMES[job % len(NAMES)]
            lines.append(f"{job if job % 3 else ''},{user},{start},{end if end <= now else ''},{gpus},{name}")
    return "\n".join(lines) + "\n"


def test_overlapping_dumps_and_tables_in_any_order(gauger, postgres):
    # More than are staged at once.
    runs = made_up_runs(1300)
    midway, after_all = START + 20 * 3600, START + 50 * 3600
    hours = sum((end - start) * gpus for _, _, start, end, gpus in runs) / 3600
    steps = [
        ("csv", as_table(runs, midway)),
        ("csv", as_table(runs, after_all)),
        ("sacct", as_dump(runs, midway)),
        ("sacct", as_dump(runs, after_all)),
        ("sacct", as_dump(runs[::-1], midway)),
        ("csv", as_table(runs[::-1], midway)),
    ]
    stories = []
    for ledger in (gauger.ledger, postgres.database()):
        gauger.ledger = ledger
        story = []
        for kind, text in steps:
            outcome = gauger.json("import", kind, gauger.write("in.txt", text), "--ledger", ledger)
            story.append((outcome | {"ledger": None}, gauger.report("--by", BY), gauger.report("--by", "day,user")))
        assert story[1][1]["total"]["allocated_hours"] == hours
        assert story[3][1:] == story[5][1:]
        stories.append(story)
    assert stories[0] == stories[1]
