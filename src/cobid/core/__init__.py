"""What every layer uses: errors, progress, threads, kernels and stored parts."""
