unified.ohm 0 0 12.5 0
syscal.csv 12.5 4 0 4
