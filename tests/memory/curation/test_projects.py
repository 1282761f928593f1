from tests.support.devices import Device
from tests.support.machine import ANSWER, QUESTION


def listed(machine):
    return {p["name"]: p["memories"] for p in machine.json("projects", "--json")}


def test_list_and_rename(machine):
    assert "No projects yet" in machine.run("projects").stdout
    machine.remember((QUESTION, ANSWER))
    machine.run("projects", "rename", ".", "storefront")
    machine.remember(("Label font?", "Inter, at nine points."))
    assert listed(machine) == {"storefront": 3}
    assert str(machine.project) in machine.run("projects").stdout
    assert "Give a name" in machine.run("projects", "rename", ".", " ", status=1).stderr


def test_two_of_one_name_must_be_told_apart(machine):
    for parent in "ab":
        machine.remember((QUESTION, ANSWER), cwd=machine.repository(f"{parent}/api"))
    assert "number" in machine.run("projects", "rename", "api", "x", status=1).stderr
    machine.run("projects", "rename", "2", "admin-api")
    assert listed(machine) == {"api": 2, "admin-api": 2}


def test_merge(machine):
    [known] = machine.remember((QUESTION, ANSWER), cwd=(old := machine.repository("old")))
    machine.add("The api port is 8000.", cwd=old)
    machine.add("The api port is 9100.")
    assert "--yes" in machine.run("projects", "merge", "old", ".", status=1).stderr
    machine.run("projects", "merge", "old", ".", "--yes")
    assert listed(machine) == {"shop": 4}
    for cwd in (old, machine.project):
        assert f"[{known}]" in machine.ask(QUESTION, cwd=cwd)
    ports = [fact.response for fact in machine.facts() if "api port" in fact.response]
    assert ports == ["The api port is 9100."]
    assert machine.index_agrees()


def test_a_merge_and_a_name_reach_other_devices(machine):
    desk, target = Device(machine.root / "desk"), machine.root / "target"
    desk.say(QUESTION, ANSWER)
    desk.use(target).sync()
    mine = machine.add("Labels use Inter.", cwd=(notes := machine.repository("notes")))
    machine.run("sync", target)
    desk.sync()
    assert desk.memories()[mine].project == "notes"
    machine.run("projects", "merge", notes, "shop", "--yes")
    machine.run("projects", "rename", "shop", "storefront")
    machine.run("sync")
    desk.sync()
    assert {memory.project for memory in desk.memories().values()} == {"storefront"}
    assert len(desk.db.execute("select * from projects where number").fetchall()) == 1
    desk.db.close()
