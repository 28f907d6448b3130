# The few-shot prompt that classes a maths problem. Its examples are model-written.
instruction: >-
  Say what kind each problem is. Reply "story" if it tells of a real-world situation, with people,
  goods, money or travel. Reply "math" if it is only about numbers, equations and shapes.
question: "Problem: {problem}\nKind:"

# Small models do no better than chance when they must reply with the labels' own names.
replies:
  application: story
  calculation: math

examples:
  - problem: 'A baker packs 96 rolls into bags of 8 and sells each bag for $3. How much does she earn?'
    label: application
  - problem: 'Find the sum of all real solutions of $x^2 - 9x + 14 = 0$.'
    label: calculation
  - problem: 'One angle of a triangle is twice as large as another, and the third is 20 degrees more than the smallest. How many degrees are in the largest angle?'
    label: calculation
  - problem: 'In how many ways can a sailing club with 9 members choose a captain and a treasurer?'
    label: application
  - problem: 'Evaluate $2^5 - 3X$. If we know the answer is 11, what is the value of unknown variable X?'
    label: calculation
  - problem: 'A tanker delivers x liters of milk to each of 6 shops, 900 liters in all. What is the value of unknown variable x?'
    label: application

# Not shown to the model: the local classifier sets its threshold on these.
calibration:
  - problem: 'A whole number leaves a remainder of two when divided by seven and a remainder of three when divided by five. What is the smallest such number greater than fifty?'
    label: calculation
  - problem: 'Mirela buys X stamps at 60 cents each. How much does she spend? If we know the answer is 9 dollars, what is the value of unknown variable X?'
    label: application
  - problem: 'A cyclist covers $\frac{3}{8}$ of a $64$-mile route before lunch. How many miles remain?'
    label: application
  - problem: 'A savings account pays $4\%$ interest, compounded yearly. Find the balance on a deposit of $\$2{,}500$ after $2$ years.'
    label: application
  - problem: 'What is 15% of 240, minus the product of 4 and 7?'
    label: calculation
  - problem: 'A rectangle has a width of X units and a length of 12 units. Its perimeter is 38 units. What is the value of unknown variable X?'
    label: calculation
  - problem: 'Let $\mathbf{u} = (2, -1, 4)$ and $\mathbf{v} = (3, 5, 1)$. Compute $\mathbf{u} \cdot \mathbf{v}$.'
    label: calculation
  - problem: 'A ladder $13$ feet long leans against a barn, its foot $5$ feet from the wall. Find the height $h$ that it reaches.'
    label: application
  - problem: 'Joss is twice as old as his niece. Together their ages total 51. How old is Joss?'
    label: application
  - problem: 'How many three-digit positive integers have digits that are all different and all odd?'
    label: calculation
