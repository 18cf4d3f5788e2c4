# Columns: 1 series, 2 x, 3 y, 4 and 5 the spread of y, 6 whether the point is ringed.
height = above + 230.0 + below
set lmargin at screen 104 / width
set rmargin at screen 1 - 22 / width
set grid xtics ytics linestyle 100
if (y_rule) { set arrow from graph 0, first y_rule to graph 1, first y_rule nohead linestyle 101 }
x(i) = of(i, at_least($2, x_least))
y(n) = at_least(column(n), y_least)

draw = "plot \
    for [i = 1:series] data skip 1 using (line[i] ? x(i) : NaN):(y(4)):(y(5)) \
        with filledcurves fillcolor rgb ink(i) fillstyle transparent solid 0.18 noborder, \
    for [i = 1:series] data skip 1 using (line[i] ? x(i) : NaN):(y(3)) with lines linestyle i, \
    for [i = 1:series] data skip 1 using (symbols[i] ? x(i) : NaN):(y(3)) with points linestyle i \
        pointsize (line[i] ? 0.75 : 1.2), \
    for [i = 1:series] data skip 1 using ($6 > 0 ? x(i) : NaN):(y(3)) with points linestyle i pointtype 6 pointsize 1.9"
