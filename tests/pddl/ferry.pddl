; A ferry takes one car at a time, and pays by the crossing.
(define (domain Ferry)
  (:types car port)
  (:predicates (at ?c - car ?p - port) (moored ?p - port) (aboard ?c - car) (empty))
  (:functions (total-cost) (toll ?from ?to - port) - number)
  (:action sail
    :parameters (?from ?to - port)
    :precondition (moored ?from)
    :effect (and (not (moored ?from)) (moored ?to) (increase (total-cost) (toll ?from ?to))))
  (:action board
    :parameters (?c - car ?p - port)
    :precondition (and (at ?c ?p) (moored ?p) (empty))
    :effect (and (not (at ?c ?p)) (not (empty)) (aboard ?c) (increase (total-cost) 1)))
  (:action land
    :parameters (?c - car ?p - port)
    :precondition (and (aboard ?c) (moored ?p))
    :effect (and (not (aboard ?c)) (empty) (at ?c ?p) (increase (total-cost) 1))))
