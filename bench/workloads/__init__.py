"""Seeded workloads. Each module is also a script that writes its files."""
