"""Ends a JVM while py4j's collector waits for its answer, as can happen after any command."""

import signal
import threading
import time

from coevo_spark.engine import apache

if __name__ == "__main__":
    gateway = apache.on_master("local[1]", with_graphframes=False).sparkContext._gateway
    garbage = [gateway.jvm.java.lang.Object() for _ in range(2)]
    waiting = gateway._gateway_client.finalizer_deque
    garbage.pop()
    while waiting:  # the collector then has its connection
        time.sleep(0.05)
    gateway.proc.send_signal(signal.SIGSTOP)
    garbage.pop()
    threading.Timer(1.5, gateway.proc.kill).start()
    apache.kill_jvm()
    time.sleep(0.5)
