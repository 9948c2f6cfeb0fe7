"""Runs first in a new network namespace: raises loopback, hands out listening sockets, and becomes the command."""

import fcntl
import json
import os
import socket
import struct
import sys

SET_INTERFACE_FLAGS, UP = 0x8914, 1


def enter(door_path, addresses, *command):
    with socket.socket() as control:
        fcntl.ioctl(control, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
    if listeners := [socket.create_server(tuple(address)) for address in json.loads(addresses)]:
        with socket.socket(socket.AF_UNIX) as door:
            door.connect(door_path)
            socket.send_fds(door, [b"."], [listener.fileno() for listener in listeners])
    os.execvp(command[0], command)


if __name__ == "__main__":
    enter(*sys.argv[1:])
