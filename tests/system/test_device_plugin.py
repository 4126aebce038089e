"""`gauger device-plugin` against the real API server and the real gRPC library, under the least rights that work."""

import json
import os
import re
import signal
import socket
import subprocess
import time
from calendar import timegm

import grpc
import pytest
from control_plane import rule, timestamp
from fake_kubelet import Plugin
from harness import PROGRAM, wait_for
from plugin_rig import (
    CHIPS,
    DEVICE_CONFIG,
    LOCK,
    PHASE,
    RESOURCE,
    TO_ALLOCATE,
    WORD,
    A,
    B,
    C,
    Node,
    device_lists,
    share,
)

NODE_RULE = rule("nodes", "get patch")


@pytest.fixture(scope="module")
def kubeconfig(control_plane):
    return control_plane.kubeconfig(control_plane.account("device-plugin", NODE_RULE, rule("pods", "list patch")))


@pytest.fixture
def node(gauger, control_plane, kubeconfig):
    rig = Node(gauger, control_plane, kubeconfig)
    with rig.kubelet:
        yield rig


def health(slots=4, **by_name):
    chips = {chip["uuid"]: by_name[chip["name"]] for chip in CHIPS if chip["name"] in by_name}
    return {f"{u}-{n}": "Healthy" if is_well else "Unhealthy" for u, is_well in chips.items() for n in range(slots)}


def await_health(node, next_list, **by_name):
    while (told := next_list()) != health(**by_name):
        assert told is not None, "the stream has ended"
    expected = list(by_name.values())
    wait_for(lambda: [chip.get("health", False) for chip in node.registered() or []] == expected, "the annotation", 120)


class TestRegistration:
    def test_the_kubelet_and_the_scheduler_learn_of_the_chips(self, node):
        node.gauger.environment["TZ"] = "CST-8"
        before = int(time.time())
        plugin = node.start("--report_time_offset", "3600")
        request = node.kubelet.requests[0]
        assert (request.version, request.endpoint, request.resource_name) == ("v1beta1", f"{WORD}.sock", RESOURCE)
        with Plugin(node.socket) as kubelet:
            assert kubelet.options().ListFields() == []
            assert kubelet.watch()() == health(a=True, b=True)
        chip = {"count": 4, "devmem": 65536, "devcore": 20, "type": WORD, "health": True}
        chip["custominfo"] = {"NetworkID": 0}
        assert wait_for(node.registered, "the annotation", 120) == [{"id": A} | chip, {"id": B, "index": 1} | chip]
        annotations = node.annotations()
        assert annotations["hami-vnpu-core"] == "false"
        reported = timegm(time.strptime(annotations[f"hami.io/node-handshake-{WORD}"], "Reported_%Y.%m.%d %H:%M:%S"))
        assert before <= reported - 9 * 3600 <= time.time()
        assert "dcmi_set_device_share_enable" not in node.calls()
        assert not node.root.exists()
        assert plugin.stop() == 0
        assert not node.socket.exists()

    @pytest.mark.parametrize("cause", ["kubelet restarts", "socket removed", "SIGHUP"])
    def test_it_registers_again(self, node, cause):
        plugin = node.start()
        with Plugin(node.socket) as kubelet:
            next_list = kubelet.watch()
            assert next_list()
            before = len(node.kubelet.requests)
            if cause == "kubelet restarts":
                node.kubelet.stop()
                node.await_log("cannot register yet")
                node.kubelet.start()
            elif cause == "socket removed":
                node.socket.unlink()
            else:
                plugin.process.send_signal(signal.SIGHUP)
            assert next_list() is None
        wait_for(lambda: len(node.kubelet.requests) > before, "another registration", 120)
        with Plugin(node.socket) as kubelet:
            assert kubelet.watch()() == health(a=True, b=True)

    def test_it_registers_again_with_a_kubelet_that_has_hung_up(self, node):
        node.kubelet.watches = False
        node.start()
        wait_for(lambda: len(node.kubelet.requests) > 1, "another registration", 120)
        assert "the kubelet has stopped watching" in node.plugin.log

    def test_the_schedulers_request_is_answered(self, node):
        key = f"hami.io/node-handshake-{WORD}"
        node.start()
        wait_for(node.registered, "the annotation", 120)
        node.plane.patch(node.path, {"metadata": {"annotations": {key: "Requesting_2026-01-02 15:04:05"}}})
        wait_for(lambda: time.sleep(0.5) or node.annotations()[key].startswith("Reported_"), "the answer", 180)

    def test_it_waits_for_a_driver_that_fails_at_first_and_for_a_kubelet_that_refuses(self, node):
        node.play({"kind": "occupied"})
        node.kubelet.refusal = grpc.StatusCode.UNKNOWN, "größer als 100%"
        with node.launched():
            node.await_log("another container holds the chips")
            node.play()
            node.await_log("gRPC status 2: größer als 100%")
            assert node.registered() is None
            node.kubelet.refusal = None
            assert len(wait_for(node.registered, "the annotation", 120)) == 2

    @pytest.mark.parametrize("withheld", [{"index": [10]}, {"uuid": [A.lower()]}])
    def test_a_filtered_chip_is_neither_offered_nor_touched(self, node, withheld):
        idle = [chip | {"slices": [{"profile": "vir05_1c_16g"}]} for chip in CHIPS]
        node.play(devices=[*idle, {"vendor": "ascend", "model": "310P3", "uuid": C, "card": 12}])
        node.start("--check_idle_vnpu_interval=50ms", filterDevices=withheld, vDeviceCount=2, soft=True)
        with Plugin(node.socket) as kubelet:
            assert kubelet.watch()() == health(2, b=True)
        assert [(c["id"], c["count"], c["devcore"]) for c in wait_for(node.registered, "the list", 120)] == [
            (B, 2, 100)
        ]
        assert node.annotations()["hami-vnpu-core"] == "true"
        node.schedule(share(A))
        assert f"offers no '{WORD}' with the UUID '{A}'" in node.refusal()
        node.await_log(f"destroyed the idle vNPU 100 of chip 3 ({B})")
        assert [node.calls().count(f"dcmi_set_{what}") for what in ("destroy_vdevice", "device_share_enable")] == [1, 1]
        assert "it is a '310P3', and a node offers one model" in node.plugin.log


class TestHealth:
    def test_each_failure_and_each_recovery_is_published(self, node):
        node.start()
        with Plugin(node.socket) as kubelet:
            next_list = kubelet.watch()
            for fault in (
                {"kind": "health", "level": 1},
                {"kind": "lost"},
                {"kind": "error", "code": -8010, "call": "dcmi_get_device_health"},
            ):
                node.play(fault | {"device": "b"})
                await_health(node, next_list, a=True, b=False)
                node.play()
                await_health(node, next_list, a=True, b=True)

    def test_a_change_that_nobody_watches_holds_nothing_up(self, node):
        node.kubelet.watches = False
        node.start()
        for broken, expected in (("a", [False, True]), ("b", [True, False])):
            node.play({"kind": "health", "level": 2, "device": broken})
            wait_for(lambda: ["health" in chip for chip in node.registered() or []] == expected, broken, 120)  # noqa: B023

        def first_list():
            with Plugin(node.socket) as kubelet:
                return kubelet.watch()()

        wait_for(lambda: first_list() == health(a=True, b=False), "the kubelet to be told", 120)

    def test_a_driver_that_hangs_offers_nothing_and_does_not_keep_the_plugin_from_ending(self, node):
        plugin = node.start()
        with Plugin(node.socket) as kubelet:
            next_list = kubelet.watch()
            node.play({"kind": "hang", "call": "dcmi_get_device_health"})
            await_health(node, next_list, a=False, b=False)
        assert plugin.stop() == 0


class TestAllocate:
    def test_whole_chips_and_a_hard_slice(self, node):
        node.start()
        for devices, variables in (
            (share(A, B), {"ASCEND_VISIBLE_DEVICES": "5,3"}),
            (share(A, memory=16384), {"ASCEND_VISIBLE_DEVICES": "5", "ASCEND_VNPU_SPECS": "vir05_1c_16g"}),
        ):
            pod = node.schedule([], devices)
            assert node.allocate(len(devices)) == (variables, {})
            after = node.annotations(pod)
            assert (after[PHASE], after[TO_ALLOCATE]) == ("success", ";;")
            assert after[f"hami.io/{WORD}-devices-allocated"] == device_lists([], devices)
            assert LOCK not in node.annotations()

    def test_each_container_has_its_own_soft_slice_and_the_lock_stays_until_the_last(self, node):
        node.start(soft=True)
        shares = {"init0": share(B, memory=1000), "main0": share(A, memory=2000, core=20)}
        shares["main2"] = share(A, B, memory=3000, core=30)
        pod = node.schedule(shares["main0"], [], shares["main2"], init=[shares["init0"]], soft=True)
        for name, ids in (("init0", "3"), ("main0", "5"), ("main2", "5,3")):
            assert node.annotations()[LOCK].endswith(pod["metadata"]["name"])
            assert node.annotations(pod)[PHASE] == "allocating"
            folder = node.folders / f"{pod['metadata']['uid']}_{name}"
            folder.mkdir()
            (folder / "vnpu_local_shmem").write_text("left over")
            variables, mounts = node.allocate(len(shares[name]))
            _, memory, core = shares[name][0]
            assert variables == {
                "ASCEND_VISIBLE_DEVICES": ids,
                "NPU_MEM_QUOTA": str(memory),
                "NPU_LOCAL_SHM_PATH": "/hami-vnpu-shmem/vnpu_local_shmem",
                "NPU_GLOBAL_SHM_PATH": f"/hami-shared-region/{ids[0]}_global_registry",
            } | ({"NPU_PRIORITY": str(core)} if core else {})
            of_the_driver = ("/usr/local/bin/npu-smi", "/etc/ascend_install.info")
            of_the_driver += ("/usr/local/Ascend/driver/lib64/driver", "/usr/local/Ascend/driver/version.info")
            # No mount shows another tenant's folder.
            assert mounts == {path: (path, True) for path in of_the_driver} | {
                "/hami-vnpu-core/libvnpu.so": (str(node.root / "libvnpu.so"), True),
                "/hami-vnpu-core/ld.so.preload": (str(node.root / "ld.so.preload"), True),
                "/etc/ld.so.preload": (str(node.root / "ld.so.preload"), True),
                "/hami-shared-region": (str(node.gauger.home / "hami-shared-region"), False),
                "/hami-vnpu-shmem": (str(folder), False),
            }
            assert (folder.stat().st_mode & 0o777, list(folder.iterdir())) == (0o777, [])
        assert node.annotations(pod)[PHASE] == "success"
        assert LOCK not in node.annotations()
        assert (node.gauger.home / "hami-shared-region").stat().st_mode & 0o777 == 0o777

    def test_two_containers_in_one_request_keep_their_own_templates_on_one_chip(self, node):
        node.start()
        node.schedule(share(A, memory=32768), share(A, memory=16384))
        with Plugin(node.socket) as kubelet:
            grants = kubelet.allocate([f"{A}-0"], [f"{A}-1"])
        templates = [entry.value for grant in grants for entry in grant.envs if entry.key == "ASCEND_VNPU_SPECS"]
        assert templates == ["vir10_3c_32g", "vir05_1c_16g"]

    def test_of_two_waiting_pods_the_lock_decides_and_without_it_neither_is_served(self, node):
        node.start()
        pods = {"5": node.schedule(share(A), locks=False), "3": node.schedule(share(B), locks=False)}
        for lock in (None, timestamp()):
            node.lock(lock)
            assert "the node's lock names neither" in node.refusal()
            assert node.annotations().get(LOCK) == lock
        assert [node.annotations(pod)[PHASE] for pod in pods.values()] == ["allocating"] * 2
        # The one that the API server lists last.
        chosen, other = sorted(pods, key=lambda chip: pods[chip]["metadata"]["name"], reverse=True)
        node.lock(f"{timestamp()},default,{pods[chosen]['metadata']['name']}")
        assert node.allocate()[0] == {"ASCEND_VISIBLE_DEVICES": chosen}
        node.lock(timestamp())
        assert node.allocate()[0] == {"ASCEND_VISIBLE_DEVICES": other}
        assert LOCK not in node.annotations()
        assert "must be placed by HAMi's scheduler" in node.refusal()

    def test_a_lock_for_a_pod_that_has_not_come_is_left_alone(self, node):
        node.start()
        node.schedule(share(A), locks=False)
        node.lock(lock := f"{timestamp()},default,größer")
        assert "locked for 'default/größer', which is not waiting here" in node.refusal()
        assert node.annotations()[LOCK] == lock

    def test_a_pod_whose_annotations_exceed_its_limits_fails_and_frees_the_node(self, node):
        node.start(soft=True)
        more = device_lists(share(A, memory=60000))
        edited = {TO_ALLOCATE: more, f"hami.io/{WORD}-devices-allocated": more}
        pod = node.schedule(share(A, memory=1000), soft=True, **edited)
        assert node.refusal().endswith("container main0: it is assigned 60000 MiB, but its limits come to 1000")
        assert node.annotations(pod)[PHASE] == "failed"
        assert LOCK not in node.annotations()
        assert list(node.folders.iterdir()) == []

    def test_missing_rights_are_named(self, node, control_plane):
        node.start("--kubeconfig", control_plane.kubeconfig(control_plane.account("plugin-of-nodes", NODE_RULE)))
        node.schedule(share(A))
        assert re.search(r"cannot list resource .+pods", node.refusal())


class TestServer:
    def test_any_authority_will_do(self, node):
        node.start()
        for authority in (str(node.socket), str(node.socket).replace("/", "%2F")):
            with Plugin(node.socket, authority) as kubelet:
                assert kubelet.watch()() == health(a=True, b=True)

    @pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to be another user")
    def test_it_hangs_up_on_other_users(self, node):
        node.start()
        for folder in node.socket.parents[:3]:
            folder.chmod(0o755)
        greeting = (
            "import socket, sys; s = socket.socket(socket.AF_UNIX); s.connect(sys.argv[1]); print(len(s.recv(9)))"
        )
        for user, heard in ((0, b"9\n"), (65534, b"0\n")):
            assert (
                subprocess.check_output(["/usr/bin/python3", "-c", greeting, node.socket], user=user, timeout=120)
                == heard
            )

    def test_a_list_longer_than_the_window_arrives_whole(self, node):
        node.play(devices=[{"vendor": "ascend"}] * 16)
        node.start(vDeviceCount=1000)
        with Plugin(node.socket) as kubelet:
            assert len(kubelet.watch()()) == 16000
        networks = [chip["custominfo"]["NetworkID"] for chip in wait_for(node.registered, "the annotation", 120)]
        assert networks == [0] * 4 + [1] * 12

    def test_bad_calls_get_a_status_and_the_next_is_served(self, node):
        node.start()
        with socket.socket(socket.AF_UNIX) as browser, Plugin(node.socket) as kubelet:
            next_list = kubelet.watch()
            assert next_list()
            browser.connect(str(node.socket))
            browser.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
            for method, request, options, status, cause in (
                ("GetPreferredAllocation", b"", {}, "UNIMPLEMENTED", "is not offered"),
                ("Allocate", b"", {}, "INVALID_ARGUMENT", "names no container"),
                ("Allocate", b"\xff\xff", {}, "INVALID_ARGUMENT", "names no container"),
                ("Allocate", bytes(2 << 20), {}, "RESOURCE_EXHAUSTED", "longer than 1 MiB"),
                ("Allocate", bytes(9999), {"compression": grpc.Compression.Gzip}, "INVALID_ARGUMENT", "compressed"),
            ):
                with pytest.raises(grpc.RpcError, match=cause) as caught:
                    kubelet.call(method, request, **options)
                assert caught.value.code().name == status
            assert kubelet.call("PreStartContainer") == b""


class TestCleanUp:
    def test_folders_of_ended_and_deleted_pods_go_unasked_and_no_link_is_followed(self, node):
        hook = node.gauger.home / "hook"
        node.gauger.environment |= {"HAMI_RESYNC_INTERVAL": "200ms", "HOOK_PATH": str(hook)}
        node.start(soft=True)
        pods, folders = {}, {}
        for name in ("live", "ended", "deleted"):
            pods[name] = node.schedule(share(A, memory=1000), soft=True)
            folders[name] = hook / "containers" / f"{pods[name]['metadata']['uid']}_main0"
            assert node.allocate()[1]["/hami-vnpu-shmem"] == (str(folders[name]), False)
        assets = node.gauger.home / "assets"
        (folders["ended"] / "vnpu_local_shmem").symlink_to(assets)
        os.mkfifo(folders["deleted"] / "vnpu_local_shmem")
        (hook / "containers" / "gone_link").symlink_to(assets)
        node.plane.set_status(pods["ended"], phase="Succeeded")
        node.plane.delete_pod(pods["deleted"])
        wait_for(lambda: not folders["ended"].exists() and not folders["deleted"].exists(), "the folders to go", 120)
        assert set(os.listdir(hook / "containers")) == {folders["live"].name, "gone_link"}
        assert set(os.listdir(assets)) == {"libvnpu.so", "ld.so.preload"}

    @pytest.mark.parametrize("fault", ["no rights", "misnamed node"])
    def test_no_folder_goes_without_a_true_list(self, node, control_plane, fault):
        (node.folders / "gone_main").mkdir(parents=True)
        node.gauger.environment["HAMI_RESYNC_INTERVAL"] = "200ms"
        if fault == "no rights":
            node.start("--kubeconfig", control_plane.kubeconfig(control_plane.account("plugin-blind", NODE_RULE)))
        else:
            node.start("--node_name", "no-such-node")
        node.await_log("cannot remove old folders yet")
        assert (node.folders / "gone_main").exists()

    def test_a_vnpu_goes_when_it_has_been_seen_idle_twice(self, node):
        slices = [{"profile": "vir05_1c_16g", "name": name} for name in ("used", "idle")]
        scenario = {"devices": [CHIPS[0] | {"slices": slices}], "processes": [{"device": "used", "user": "somebody"}]}
        node.gauger.write("scenario.yaml", json.dumps(scenario))
        node.start("--check_idle_vnpu_interval", "50ms")
        node.await_log("destroyed the idle vNPU 101 of chip 5")
        wait_for(lambda: node.calls().count("dcmi_get_device_info") > 12, "more looks", 120)
        calls = [call for call in node.calls() if call in ("dcmi_get_device_info", "dcmi_set_destroy_vdevice")]
        # One look is the list and a question about each.
        assert [place for place, call in enumerate(calls) if "destroy" in call] == [6]


class TestStart:
    def test_the_library_is_replaced_by_a_rename_and_only_if_it_differs(self, node):
        node.start(soft=True).stop()
        preload = (node.root / "ld.so.preload").stat()
        with (node.root / "libvnpu.so").open() as in_a_running_container:
            node.gauger.write("assets/libvnpu.so", "a newer one")
            node.start(soft=True)
            assert in_a_running_container.read() == "the library"
        assert (node.root / "libvnpu.so").read_text() == "a newer one"
        assert (node.root / "ld.so.preload").stat().st_mtime_ns == preload.st_mtime_ns

    def test_a_chip_that_refuses_to_be_shared_is_asked_again(self, node):
        node.play({"kind": "error", "code": -8020, "device": "b", "call": "dcmi_set_device_share_enable"})
        node.start(soft=True)
        assert "code -8020; when it is idle, try `npu-smi set -t device-share -i 11 -c 0 -d 1`" in node.plugin.log
        node.play()
        node.await_log(f"can let containers share chip 3 ({B}) now")

    def test_flags_are_spelt_as_for_go(self, node):
        config = node.gauger.home / "device-config.yaml"
        flags = [
            f"-config_file={config}",
            "-v",
            "4",
            "--v=4",
            "--hw_loglevel",
            "-1",
            "-logtostderr",
            "-one_output=true",
        ]
        flags += ["--node_config_file=", "-node_name", node.name, "--report_time_offset", "-5"]
        del node.gauger.environment["NODE_NAME"]
        node.gauger.serve((PROGRAM, "device-plugin", *flags, "--simulate", node.scenario))
        assert len(wait_for(node.registered, "the annotation", 120)) == 2
        assert "--config-file FILE" in node.gauger.run("device-plugin", "-h").stdout
        assert node.gauger.run("device-plugin", "-version").stdout == node.gauger.run("--version").stdout

    def test_mistakes_name_their_cure(self, node):
        def complaint(*arguments, status=1):
            return node.gauger.run(*arguments, status=status).stderr

        assert "give --config_file" in complaint("device-plugin", status=2)
        assert "--no-such" in complaint(*node.arguments(), "--no_such", status=2)
        assert "--check-idle-vnpu-interval: " in complaint(*node.arguments(), "--check_idle_vnpu_interval=x", status=2)
        (node.gauger.home / "assets" / "libvnpu.so").unlink()
        assert "soft slicing needs HAMi's libvnpu.so; put it in" in complaint(*node.arguments(soft=True))
        node.gauger.write("device-config.yaml", DEVICE_CONFIG.replace("chipName: 910B3", "chipName: 910B4"))
        assert "add one with the chipName '910B3'" in complaint(*node.arguments())
        node.gauger.environment["HAMI_RESYNC_INTERVAL"] = "soon"
        assert "HAMI_RESYNC_INTERVAL: 'soon'" in complaint(*node.arguments())
        del node.gauger.environment["NODE_NAME"]
        assert "give --node_name, or set NODE_NAME" in complaint(*node.arguments(), status=2)
