"""Running untrusted programs: sandboxes, task environments and runtime probes."""
