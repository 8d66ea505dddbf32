/A line of six electrodes
"Array Type","Mode","Readings","Electrodes","Spacing(m)"
1,1,5,6,2.5
"ID#","N-Factor","Current(mA)","Cycles","P1","P2","C1","C2","%Error","Res(Ohms)","Res(Ohm-m)"
1,1,50,3,2,3,1,4,0.2,6.366198,100
2,1,50,3,3,4,2,5,0.2,6.366198,100
3,1,50,3,4,5,3,6,0.2,6.366198,100
4,1,50,3,3,4,2,1,0.2,2.122066,100
5,1,50,3,4,5,3,2,0.2,2.122066,100
