"""What pods need to reach each other on one node: a CNI plugin, and the names of Services."""

import socket
import socketserver
import struct
import threading

from node_sandbox import DNS_IP, NODE_IP

# It serves as `loopback` too. A pod's end of the pair takes the other with it, so there is nothing to undo.
CNI_PLUGIN = f"""#!/bin/sh -e
case $CNI_COMMAND/${{0##*/}} in
  VERSION/*) echo '{{"cniVersion": "0.3.1", "supportedVersions": ["0.3.1"]}}' ;;
  ADD/loopback) nsenter --net="$CNI_NETNS" ip link set lo up; echo '{{"cniVersion": "0.3.1"}}' ;;
  ADD/*)
    n=1
    until mkdir "/run/pod-address-$n" 2>/dev/null; do n=$((n + 1)); done
    ip link add name "pod$n" up type veth peer name eth0 netns "$CNI_NETNS"
    nsenter --net="$CNI_NETNS" sh -ec "ip address add 10.244.0.$n/32 dev eth0; ip link set eth0 up
      ip route add default via {NODE_IP} dev eth0 onlink"
    ip route add "10.244.0.$n/32" dev "pod$n"
    printf '{{"cniVersion": "0.3.1", "interfaces": [{{"name": "eth0", "sandbox": "%s"}}],
      "ips": [{{"version": "4", "address": "10.244.0.%s/32", "interface": 0}}]}}' "$CNI_NETNS" "$n" ;;
esac
"""
A_RECORD, NO_SUCH_NAME = 1, 3


def ready_addresses(plane, service, namespace):
    path = f"/apis/discovery.k8s.io/v1/namespaces/{namespace}/endpointslices"
    slices = plane.get(f"{path}?labelSelector=kubernetes.io/service-name={service}")["items"]
    endpoints = (endpoint for one in slices for endpoint in one["endpoints"] or ())
    return [endpoint["addresses"][0] for endpoint in endpoints if endpoint["conditions"]["ready"]]


class ServiceNames(socketserver.ThreadingUDPServer):
    """DNS. No kube-proxy runs, so each Service's name leads straight to its ready pods, as a headless one's does."""

    def __init__(self, plane):
        super().__init__((DNS_IP, 53), None)
        self._plane = plane

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def finish_request(self, request, client):
        query, channel = request
        labels, at = [], 12
        while length := query[at]:
            labels.append(query[at + 1 : at + 1 + length].decode())
            at += 1 + length
        is_service = labels[2:] == ["svc", "cluster", "local"]
        wants_address = struct.unpack_from("!H", query, at + 1) == (A_RECORD,)
        addresses = ready_addresses(self._plane, *labels[:2]) if is_service and wants_address else []
        header = query[:2] + struct.pack("!5H", 0x8580 | (0 if is_service else NO_SUCH_NAME), 1, len(addresses), 0, 0)
        records = (struct.pack("!3HIH", 0xC00C, A_RECORD, 1, 0, 4) + socket.inet_aton(one) for one in addresses)
        channel.sendto(header + query[12 : at + 5] + b"".join(records), client)
