"""The mathematics. It knows no file, clock, environment or global random state.

rows (`data`) → a sample and its units (`designs`) → bounds (`intervals`) on `metrics` → a finding
(`estimators`)

That is the way of estimate and gate. Plan uses `planning`, calibrate `calibration`, matrix `curves`, and
backtest `backtest`.
"""
