Creator "a [ bracket"
graph [
  # a comment
  node [ id 0 label "ann" graphics [ id 9 ] ]
  node [ id 1 label "bob" graphics [ id 9 ] ]
  node [ id 2 label "cy" graphics [ id 9 ] ]
  node [ id 3 label "dee" graphics [ id 9 ] ]
  edge [ source 0 target 1 time 0 value 2.0 ]
  edge [ source 2 target 3 time 0 value 1.0 ]
  edge [ source 0 target 2 time 1 value 3.0 ]
  edge [ source 0 target 1 time 2 value 1.0 ]
  edge [ source 1 target 3 time 2 value 4.0 ]
]