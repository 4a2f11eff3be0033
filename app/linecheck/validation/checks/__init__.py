"""One file for each thing that predictions should get right: its probes, its thresholds and its sentences."""
