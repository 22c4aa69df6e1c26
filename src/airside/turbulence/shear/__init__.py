"""Wind shear and microbursts along the approach and departure of each runway."""
