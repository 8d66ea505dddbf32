SIP256C
Spectral Induced Polarization

[Begin Layout]
    0    1      0.00      0.00      0.00      0.00
    0    2      2.50      0.00      2.50      0.00
    0    3      5.00      0.00      5.00      0.00
    0    4      7.50      0.00      7.50      0.00
    0    5     10.00      0.00     10.00      0.00
    0    6     12.50      0.00     12.50      0.00
[End Layout]

[Messdaten SIP256]
Reading:    0 / RU-A:    0  RU-B:    0
Remote Unit:    1
Freq. /Hz RA/Ohmm PA/deg ERA/% EPA/deg Cal? IA/mA K.-F./m Time Date
  10.00000        1.00000   0.00000   0.00000   0.00000   0.00     0.000    1.0000     13:43:36     2020-01-01
Reading:    1 / RU-A:    1  RU-B:    2
Remote Unit:    2
Freq. /Hz RA/Ohmm PA/deg ERA/% EPA/deg Cal? IA/mA K.-F./m Time Date
  10.00000            NaN       NaN   0.00000   0.00000   1.00    50.000       NaN     14:27:23     2020-01-01
   1.00000            NaN       NaN   0.00000   0.00000   1.00    50.000       NaN     14:27:23     2020-01-01
Remote Unit:    3
Freq. /Hz RA/Ohmm PA/deg ERA/% EPA/deg Cal? IA/mA K.-F./m Time Date
  10.00000      100.00000  -0.50000   0.20000   0.01000   1.00    50.000-47.12389     14:27:23     2020-01-01
   1.00000      101.00000  -0.25000   0.20000   0.01000   1.00    50.000-47.12389     14:27:23     2020-01-01
Remote Unit:    4
Freq. /Hz RA/Ohmm PA/deg ERA/% EPA/deg Cal? IA/mA K.-F./m Time Date
  10.00000      100.00000  -0.50000   0.20000   0.01000   1.00    50.000-188.49556     14:27:23     2020-01-01
   1.00000      101.00000  -0.25000   0.20000   0.01000   1.00    50.000-188.49556     14:27:23     2020-01-01
Remote Unit:    5
Freq. /Hz RA/Ohmm PA/deg ERA/% EPA/deg Cal? IA/mA K.-F./m Time Date
  10.00000      100.00000  -0.50000   0.20000   0.01000   1.00    50.000-471.23890     14:27:23     2020-01-01
   1.00000      101.00000  -0.25000   0.20000   0.01000   1.00    50.000-471.23890     14:27:23     2020-01-01
Reading:    2 / RU-A:    2  RU-B:    3
Remote Unit:    3
Freq. /Hz RA/Ohmm PA/deg ERA/% EPA/deg Cal? IA/mA K.-F./m Time Date
  10.00000            NaN       NaN   0.00000   0.00000   1.00    50.000       NaN     14:27:23     2020-01-01
   1.00000            NaN       NaN   0.00000   0.00000   1.00    50.000       NaN     14:27:23     2020-01-01
Remote Unit:    4
Freq. /Hz RA/Ohmm PA/deg ERA/% EPA/deg Cal? IA/mA K.-F./m Time Date
  10.00000      100.00000  -0.50000   0.20000   0.01000   1.00    50.000-47.12389     14:27:23     2020-01-01
   1.00000      101.00000  -0.25000   0.20000   0.01000   1.00    50.000-47.12389     14:27:23     2020-01-01
Remote Unit:    5
Freq. /Hz RA/Ohmm PA/deg ERA/% EPA/deg Cal? IA/mA K.-F./m Time Date
  10.00000      100.00000  -0.50000   0.20000   0.01000   1.00    50.000-188.49556     14:27:23     2020-01-01
   1.00000      101.00000  -0.25000   0.20000   0.01000   1.00    50.000-188.49556     14:27:23     2020-01-01
