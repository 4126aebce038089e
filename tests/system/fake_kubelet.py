"""The kubelet's side of its two gRPC services, played by the real gRPC library.

The messages are declared here from the kubelet's published API, and not from the .proto files under test.
"""

import contextlib
import queue
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory

# A field is `NUMBER NAME TYPE`, and `[]` after the type makes it repeated. A map is a list of its entries.
MESSAGES = {
    "Empty": [],
    "ListPodResourcesResponse": ["1 pod_resources PodResources[]"],
    "AllocatableResourcesResponse": ["1 devices ContainerDevices[]"],
    "PodResources": ["1 name string", "2 namespace string", "3 containers ContainerResources[]"],
    "ContainerResources": [
        "1 name string",
        "2 devices ContainerDevices[]",
        "3 cpu_ids int64[]",
        "5 dynamic_resources DynamicResource[]",
    ],
    "ContainerDevices": ["1 resource_name string", "2 device_ids string[]"],
    "DynamicResource": ["2 claim_name string", "3 claim_namespace string", "4 claim_resources ClaimResource[]"],
    "ClaimResource": ["2 driver_name string", "3 pool_name string", "4 device_name string", "5 share_id string"],
    "RegisterRequest": [
        "1 version string",
        "2 endpoint string",
        "3 resource_name string",
        "4 options DevicePluginOptions",
    ],
    "DevicePluginOptions": ["1 pre_start_required bool", "2 get_preferred_allocation_available bool"],
    "ListAndWatchResponse": ["1 devices Device[]"],
    "Device": ["1 ID string", "2 health string"],
    "AllocateRequest": ["1 container_requests ContainerAllocateRequest[]"],
    "ContainerAllocateRequest": ["1 devices_ids string[]"],
    "AllocateResponse": ["1 container_responses ContainerAllocateResponse[]"],
    "ContainerAllocateResponse": ["1 envs Entry[]", "2 mounts Mount[]", "3 devices Empty[]"],
    "Entry": ["1 key string", "2 value string"],
    "Mount": ["1 container_path string", "2 host_path string", "3 read_only bool"],
}
PATIENCE = 120


def message_classes():
    Field = descriptor_pb2.FieldDescriptorProto
    plain = {"string": Field.TYPE_STRING, "bool": Field.TYPE_BOOL, "int64": Field.TYPE_INT64}
    file = descriptor_pb2.FileDescriptorProto(name="kubelet.proto", syntax="proto3")
    for title, fields in MESSAGES.items():
        message = file.message_type.add(name=title)
        for number, name, kind in map(str.split, fields):
            label = Field.LABEL_REPEATED if kind.endswith("[]") else Field.LABEL_OPTIONAL
            kind = kind.removesuffix("[]")
            typed = {"type": plain[kind]} if kind in plain else {"type": Field.TYPE_MESSAGE, "type_name": f".{kind}"}
            message.field.add(name=name, number=int(number), label=label, **typed)
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    make = getattr(message_factory, "GetMessageClass", None) or message_factory.MessageFactory(pool).GetPrototype
    return {title: make(pool.FindMessageTypeByName(title)) for title in MESSAGES}


CLASSES = message_classes()


def encode(title, fields):
    return json_format.ParseDict(fields, CLASSES[title]()).SerializeToString()


def decode(title, data):
    return CLASSES[title].FromString(data)


class Service:
    """Serves one method on a Unix socket. It can be stopped and started again, and is a context manager."""

    def __init__(self, socket, service, method, **others):
        self.socket = Path(socket)
        self.calls = 0
        # While this is a grpc.StatusCode and a message, every call gets them.
        self.refusal = None
        handlers = {method: self._serve} | others
        self._methods = grpc.method_handlers_generic_handler(
            service, {name: grpc.unary_unary_rpc_method_handler(serve) for name, serve in handlers.items()}
        )
        self._server = None

    def start(self):
        self.socket.parent.mkdir(parents=True, exist_ok=True)
        self._server = grpc.server(ThreadPoolExecutor(2), [self._methods])
        self._server.add_insecure_port(f"unix:{self.socket}")
        self._server.start()
        return self

    def stop(self):
        if self._server is not None:
            self._server.stop(None).wait()
            self._server = None
            self.socket.unlink(missing_ok=True)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def _serve(self, request, context):
        self.calls += 1
        if refusal := self.refusal:
            context.abort(*refusal)
        return self.answer(request)


class PodResources(Service):
    """`pods` is the answer, by namespace and name, in the API's own fields. A test may change it at any time."""

    def __init__(self, kubelet_root):
        socket = Path(kubelet_root, "pod-resources", "kubelet.sock")
        super().__init__(socket, "v1.PodResourcesLister", "List", GetAllocatableResources=self._allocatable)
        self.pods = {}
        # All the healthy ids, by resource.
        self.offered = {}

    def _allocatable(self, *_):
        return encode("AllocatableResourcesResponse", {"devices": container("", self.offered)["devices"]})

    def put(self, namespace, name, *containers):
        self.pods[namespace, name] = {"namespace": namespace, "name": name, "containers": list(containers)}

    def remove(self, namespace, name):
        del self.pods[namespace, name]

    def answer(self, _):
        return encode("ListPodResourcesResponse", {"pod_resources": list(self.pods.copy().values())})


def container(name, devices=None, claims=()):
    """`devices` is like {"nvidia.com/gpu": [UUID]}. As from the kubelet, each id is an entry of its own."""
    entries = [{"resource_name": kind, "device_ids": [one]} for kind, ids in (devices or {}).items() for one in ids]
    return {"name": name, "devices": entries, "dynamic_resources": list(claims)}


def claim(namespace, name, driver, pool, *devices):
    resources = [{"driver_name": driver, "pool_name": pool, "device_name": device} for device in devices]
    return {"claim_namespace": namespace, "claim_name": name, "claim_resources": resources}


class Registration(Service):
    """`requests` has each RegisterRequest that was accepted."""

    def __init__(self, kubelet_root):
        super().__init__(Path(kubelet_root, "device-plugins", "kubelet.sock"), "v1beta1.Registration", "Register")
        self.requests = []
        # Whether it then keeps a ListAndWatch open, as the kubelet does.
        self.watches = True
        self._connections = contextlib.ExitStack()

    def stop(self):
        super().stop()
        self._connections.close()

    def answer(self, request):
        request = decode("RegisterRequest", request)
        # The kubelet calls the plugin back before it answers.
        plugin = self._connections.enter_context(Plugin(self.socket.with_name(request.endpoint)))
        plugin.options()
        if self.watches:
            plugin.watch()
        self.requests.append(request)
        return b""


class Plugin:
    """The kubelet's connection to a device plugin."""

    def __init__(self, socket, authority="localhost"):
        options = [("grpc.default_authority", authority), ("grpc.use_local_subchannel_pool", 1)]
        self._channel = grpc.insecure_channel(f"unix:{socket}", options)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._channel.close()

    def call(self, method, request=b"", **options):
        return self._channel.unary_unary(f"/v1beta1.DevicePlugin/{method}")(request, timeout=PATIENCE, **options)

    def options(self):
        return decode("DevicePluginOptions", self.call("GetDevicePluginOptions"))

    def allocate(self, *containers):
        """Each container is a list of ids."""
        request = encode("AllocateRequest", {"container_requests": [{"devices_ids": ids} for ids in containers]})
        return list(decode("AllocateResponse", self.call("Allocate", request)).container_responses)

    def watch(self):
        """Returns a function that waits for the next list: the health by id, or None once the stream has ended."""
        stream = self._channel.unary_stream("/v1beta1.DevicePlugin/ListAndWatch")(b"")
        lists = queue.Queue()

        def follow():
            try:
                for message in stream:
                    lists.put({device.ID: device.health for device in decode("ListAndWatchResponse", message).devices})
            except grpc.RpcError:
                pass
            lists.put(None)

        threading.Thread(target=follow, daemon=True).start()
        return lambda: lists.get(timeout=PATIENCE)
